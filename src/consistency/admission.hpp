#pragma once

#include <optional>
#include <string>
#include <vector>

#include "features/ensemble.hpp"

// The checks that a run must pass before any statistic sees it. `Reference` and `compare` both make these,
// and no others. Messages call the reference, or its first run, `against`.
namespace ensign {

/// Rejects another grid, other levels or other units.
void require_same_field(const std::string& run, const Field& field, const Field& expected,
                        const std::string& against);
[[noreturn]] void reject_lacking(const std::string& run, const std::string& variables,
                                 const std::string& against);
[[noreturn]] void reject_other_times(const std::string& run, const std::string& variable,
                                     const std::vector<OutputTime>& times,
                                     const std::vector<OutputTime>& expected, const std::string& against);

/// NaN at an untested time, beyond what the expected field has then. Where the reference does not
/// `know_gaps`, a field that is wholly missing at its first time is taken to be so in the reference too.
std::optional<Fault> gap_fault(const Field& field, const Field& expected, bool knows_gaps,
                               const std::string& against);

/// The run with its features in the order of `expected`, after all of the above. A changed mask is a fault
/// too.
Run conform(const Reduction& reduction, const Layout& expected, const std::string& against);

[[noreturn]] void reject_faulty_member(const std::string& run, const Fault& fault);
[[noreturn]] void reject_no_effect(const std::string& run, const std::string& identical_run);

}  // namespace ensign
