#pragma once

#include <cstddef>
#include <vector>

#include "features/level_summary.hpp"

// Which times and levels of a run get a digest.
namespace ensign {

/// All of up to 8 output times. Of more: the first five, where twins are closest, two in between, and the
/// last.
std::vector<std::size_t> spaced_steps(std::size_t count);

struct FieldShape {
  std::size_t times = 0;
  std::size_t levels = 0;
};

/// The fewest levels to a digest with which a reference of 30 members stays under 20 MB; all, if none does.
std::size_t levels_per_slab(const std::vector<FieldShape>& fields);

struct MeasuredSlab {
  Slab slab;  // without its field and time
  Digest digest{};
};

/// The slabs of one variable at one time.
std::vector<MeasuredSlab> field_slabs(const std::vector<LevelSummary>& levels, std::size_t slab_levels);

}  // namespace ensign
