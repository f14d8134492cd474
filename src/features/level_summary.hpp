#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "features/aligned.hpp"
#include "features/ensemble.hpp"
#include "io/dataset.hpp"

// One horizontal field at a time, reduced to a few numbers.
namespace ensign {

inline constexpr std::size_t latitude_band_count = 6;

/// "60S-30S"
std::string band_label(std::size_t band);

/// What all fields on one grid share.
struct GridWeights {
  GridWeights(const Grid& grid, FeatureSet set);

  AlignedVector<double> weights;
  double total = 0;
  double effective_cells = 1;
  std::vector<std::uint8_t> bands;  // by cell; empty unless they are wanted and the grid has positions
  GridFingerprint fingerprint;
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

  // Only beyond FeatureSet::means.
  std::array<AreaMean, latitude_band_count> bands;
  double deviation = 0;
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
};

/// Reads and summarises the levels of one variable.
class LevelSummariser {
 public:
  LevelSummariser(const Variable& variable, const GridWeights& grid, FeatureSet set, bool checksums);
  LevelSummary summarise(const Slice& slice);

 private:
  void sum_round_gaps(LevelSummary& summary) const;
  void add_detail(LevelSummary& summary) const;

  const Variable& variable_;
  const GridWeights& grid_;
  bool detailed_;
  bool checksums_;

  std::vector<double> values_;
};

}  // namespace ensign
