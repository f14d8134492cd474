#pragma once

#include <cstddef>
#include <functional>
#include "consistency/judge.hpp"

// The exact rule with runs added while it is undecided. The looks share alpha, so false alarms stay within
// it.

namespace ensign {

/// Looks after `first` runs, and doubles them up to `most`. `runs_up_to` gives that many, or a few more.
Judgement judge_in_looks(const Reference& reference, const RuleSetup& setup, std::size_t first,
                         std::size_t most, const std::function<Candidate(std::size_t)>& runs_up_to);

}  // namespace ensign
