#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "ensign/recorder.hpp"
#include "features/ranks.hpp"
#include "features/sum_plan.hpp"

namespace ensign {

/// What a rank says of the grid. The coordinates are a regular grid's whole axes, or those of each slot of
/// its arrays.
struct GridPart {
  GridCoordinates coordinates;
  bool is_regular = true;
  bool is_whole = true;             // the arrays hold every cell in order, and the next two have no use
  std::vector<std::int64_t> index;  // by slot, in the whole grid; negative for a halo or padding
  std::size_t total_cells = 0;
  std::string problem;  // that this rank has met already, so that all may fail together
};

/// A grid that ranks share.
struct SharedGrid {
  std::size_t slots = 0;
  std::size_t total_cells = 0;
  std::vector<std::int64_t> index;  // as in GridPart, and empty for a whole grid
  std::vector<OwnCell> cells;
  bool has_shares = false;
  std::optional<GridWeights> whole;  // on rank 0
};

/// Every rank calls it. All reject a cell that no rank owns, or that two do. `run` is for messages.
SharedGrid share_grid(const GridPart& part, const Ranks& ranks, const LevelNeeds& needs,
                      const std::string& run);

}  // namespace ensign
