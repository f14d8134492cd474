#pragma once

#include <cstdint>
#include <span>

#include "data/level_view.hpp"

namespace ensign {

/// An ensemble against the truth in one cell. Where a member is missing only `mean` is set, to NaN.
struct EnsembleCell {
  double mean;
  double variance;      // with M - 1
  double crps;          // fair
  std::uint32_t below;  // members below the truth
  std::uint32_t equal;
};

/// Scores at least two members in every cell, in threads.
void score_ensemble_cpu(std::span<const LevelView> members, LevelView truth, std::span<EnsembleCell> cells);

}  // namespace ensign
