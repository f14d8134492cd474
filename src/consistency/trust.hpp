#pragma once

#include <cstddef>
#include <string>
#include <vector>
#include "consistency/reference.hpp"

// What rounding alone does to a run, as measured on a trusted build. The twin test allows ten times as much.

namespace ensign {

inline constexpr std::size_t trusted_twins = 12;
inline constexpr double trust_factor = 10;

/// Widens each slab's TrustedDifference. Rejects too few twins, faulty ones, and a build that is too far off
/// to trust.
void add_trusted(Reference& reference, const std::string& build, const Candidate& twins);

/// Whether the reference has digests, and a trusted build whose seeds pair.
bool has_allowances(const Reference& reference);

/// A sentence for each trusted build that does not serve as it should.
std::vector<std::string> trust_notes(const Reference& reference);

std::string trust_state_name(Trust::State state);

}  // namespace ensign
