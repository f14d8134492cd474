#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/grid.hpp"
#include "features/aligned.hpp"

// A horizontal field as 145 sums, which show where two runs differ and by how much. docs/methods.md has the
// formulas. Stored references depend on them.
namespace ensign {

inline constexpr std::size_t digest_bands = 48;
inline constexpr std::size_t digest_sectors = 24;
inline constexpr std::size_t digest_tiles = 72;
inline constexpr std::size_t first_band = 1;
inline constexpr std::size_t first_sector = first_band + digest_bands;
inline constexpr std::size_t first_tile = first_sector + digest_sectors;
inline constexpr std::size_t digest_sums = first_tile + digest_tiles;

/// The area mean, the mean of each latitude band and longitude sector, and for each tile the sum of its
/// values under a fixed random sign per cell, over the root of their number.
using Digest = std::array<double, digest_sums>;

Digest difference(const Digest& a, const Digest& b);
/// The RMS of the tiles. For a difference of digests it is about the RMS difference over all cells.
double tile_distance(const Digest& difference);

/// Where a grid's bands and sectors lie, in degrees: NaN for one without cells, and empty without positions.
struct DigestPlaces {
  std::vector<double> latitudes;
  std::vector<double> longitudes;

  void serialize(auto& archive) { archive(latitudes, longitudes); }
};

struct LevelDigest {
  Digest sums{};
  double mean = 0;  // both over the cells with values, without weights
  double mean_square = 0;
};

/// Which sums each cell of a grid adds to. No cell changes its sums abruptly when a build rounds its
/// position: a rectilinear grid is cut by row and column, and on any other a cell is shared between the two
/// nearest bands, and sectors.
class DigestBins {
 public:
  explicit DigestBins(const Grid& grid);

  /// All but the area mean. `missing` of the values stand in as 0.
  [[nodiscard]] LevelDigest digest(std::span<const float> values, std::size_t missing) const;
  [[nodiscard]] LevelDigest digest(std::span<const double> values, std::size_t missing) const;
  [[nodiscard]] const DigestPlaces& places() const { return places_; }

 private:
  struct Share {
    std::uint8_t bin = 0;
    std::uint8_t next_bin = 0;
    double of_next = 0;
  };
  void share_by_position(const Grid& grid);
  void place_rows_and_columns(const Grid& grid);
  template <class Value>
  [[nodiscard]] LevelDigest sum_rows(std::span<const Value> values) const;
  template <class Value>
  [[nodiscard]] LevelDigest sum_cells(std::span<const Value> values) const;
  template <class Value>
  [[nodiscard]] LevelDigest normalised(std::span<const Value> values, std::size_t missing) const;

  std::size_t columns_ = 0;      // 0 unless the grid is rectilinear
  AlignedVector<float> signs_;   // by cell; 0 for one without area, such as a halo's
  std::vector<Share> bands_;     // by cell, on other grids
  std::vector<Share> sectors_;
  Digest scales_{};
  double cells_ = 0;  // with area
  DigestPlaces places_;
};

}  // namespace ensign
