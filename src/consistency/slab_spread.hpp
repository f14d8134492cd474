#pragma once

#include <vector>
#include "consistency/reference.hpp"

namespace ensign {

/// What no model can mean: the limit for a single run in a variable that is zero in every member.
inline constexpr double absurd_value = 1e10;

/// How the members' digests of one slab scatter. Distances are from their mean, in the field's units.
struct SlabSpread {
  Digest mean{};
  double range = 0;     // the widest of any one sum
  double farthest = 0;  // member
  /// How far honest runs get as a rule: `farthest`, times its ratio to the median, which is large where the
  /// field is skewed.
  double reach = 0;
  /// How far one gets now and then. Where events are rare on this level, the variable's other levels say how
  /// large they are.
  double rare_reach = 0;
  /// How far one gets when a threshold flips that no member's did. The variable's other levels and times
  /// show such jumps, but also a spread that has grown, so it is at most ten times `reach`.
  double jump_reach = 0;
};

/// By slab.
std::vector<SlabSpread> slab_spreads(const Reference& reference);

}  // namespace ensign
