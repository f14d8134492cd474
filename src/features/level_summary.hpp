#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "features/aligned.hpp"
#include "features/ensemble.hpp"

// One horizontal field at a time, reduced to a few numbers.
namespace ensign {

inline constexpr std::size_t latitude_band_count = 6;

/// "60S-30S"
std::string band_label(std::size_t band);

/// What is wanted of a level besides its mean and its gaps.
struct LevelNeeds {
  bool detail = false;
  bool checksum = false;
  bool sketch = false;
  bool digest = false;
};

/// What all fields on one grid share.
struct GridWeights {
  GridWeights() = default;
  GridWeights(const Grid& grid, bool by_area, const LevelNeeds& needs);

  AlignedVector<double> weights;
  double total = 0;
  double effective_cells = 1;
  std::vector<std::uint8_t> bands;  // by cell; empty unless they are wanted and the grid has positions
  AlignedVector<double>
      signs;  // by cell, 1 or -1 at random; empty unless a sketch is wanted without a digest
  GridFingerprint fingerprint;
  std::optional<DigestBins> bins;  // where digests are wanted
  DigestPlaces places;
};

/// A weighted mean over the cells that have values.
struct AreaMean {
  double mean = std::numeric_limits<double>::quiet_NaN();
  double magnitude = 0;
  double share = 0;  // of the grid's weight
};

struct LevelSummary {
  AreaMean whole;
  std::size_t missing = 0;
  std::size_t infinite = 0;
  std::uint64_t mask = 0;
  std::uint64_t checksum = 0;

  /// The values under their signs, summed over each of up to 32 blocks of cells, or over a digest's tiles.
  /// Two runs' sketches differ in a block by about the root of their summed squared differences there, so
  /// they show how far a change spreads.
  std::vector<double> sketch;
  std::shared_ptr<const LevelDigest> digest;

  // The detail.
  std::array<AreaMean, latitude_band_count> bands;
  double deviation = 0;
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
};

LevelSummary summarise_level(std::span<const double> values, const GridWeights& grid,
                             const LevelNeeds& needs);
LevelSummary read_level_summary(const Variable& variable, const Slice& slice, const GridWeights& grid,
                                const LevelNeeds& needs);

}  // namespace ensign
