#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include "features/level_summary.hpp"

// The sums behind a digest, taken straight from a model's arrays. They add up across ranks.

namespace ensign {

/// One rank's part of a level.
struct LevelSums {
  Digest sums{};         // plain ones; the first is weighted by area
  double magnitude = 0;  // likewise weighted, of the absolute values
  double squares = 0;
  double missing_weight = 0;
  std::uint64_t missing = 0;
  std::uint64_t infinite = 0;
  std::uint64_t mask = 0;  // the sum of the missing cells' keys
  std::uint64_t checksum = 0;

  void merge(const LevelSums& other);

  /// Of all ranks' sums together: what `summarise_level` gives for the whole level, but for rounding.
  [[nodiscard]] LevelSummary summary(const GridWeights& grid) const;
};

/// A cell that this rank owns.
struct OwnCell {
  std::uint32_t slot = 0;  // its place in the model's arrays, among halos and padding
  std::size_t index = 0;   // in the whole grid
  double weight = 0;
  CellBins bins;
};

/// A rank's cells, in the order in which they are summed. It serves the CPU and the GPU, and any layout of
/// the arrays.
struct SumPlan {
  /// Cells of one tile, by ascending slot. Unless cells `have_shares`, also of one band and sector.
  struct Chunk {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    CellBins bins;
    bool has_area = true;  // cells without are checked, but not summed
  };

  SumPlan(std::vector<OwnCell> cells, bool with_shares);

  bool have_shares;
  std::vector<Chunk> chunks;
  // By cell:
  std::vector<std::uint32_t> slots;
  AlignedVector<std::uint64_t> keys;
  AlignedVector<double> weights;
  std::vector<CellBins> bins;  // empty without shares
};

}  // namespace ensign
