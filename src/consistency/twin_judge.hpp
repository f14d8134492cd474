#pragma once

#include <functional>
#include <string>
#include "consistency/judge.hpp"

// Runs that have the members' seeds: the twin test decides where it can, and the PCA test otherwise.

namespace ensign {

/// Whether the twin test is to decide. Rejects a set-up that asks for it in vain.
bool twin_test_applies(const Reference& reference, const RuleSetup& setup);

/// The twin test's verdict, with the PCA test of the same runs against the other members beside it. `result`
/// must be decided.
Judgement twin_judgement(const Reference& reference, const Candidate& twins, const RuleSetup& setup,
                         TwinResult result);

/// Judges twins to which no more can be added, and rejects too few to tell. `admit` gives them, as the
/// reference that it is handed sees them.
Judgement judge_given_twins(const Reference& reference, const RuleSetup& setup, bool dithered,
                            const std::function<Candidate(const Reference&)>& admit);

std::string unpaired_note();

/// For a twin test that has had all its runs.
[[noreturn]] void reject_undecided(const std::string& where, const TwinResult& result,
                                   const std::string& remedy);

}  // namespace ensign
