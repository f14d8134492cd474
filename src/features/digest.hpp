#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/on_both.hpp"
#include "core/random.hpp"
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

/// Each cell has 64 fixed random bits, by its number. The highest is its sign.
inline Random cell_keys() {
  return Random(1, "digest");
}

/// A level's checksum is the sum of these, in any order. `bits` are those of the value as a double, or 0
/// where it is not finite.
ENSIGN_ON_BOTH inline std::uint64_t cell_checksum(std::uint64_t bits, std::uint64_t key) {
  const std::uint64_t mixed = bits ^ key;
  return (mixed & 0xffffffffU) * (mixed >> 32U) + bits;
}

/// Which sums a cell adds to. The shares go to the next band and sector.
struct CellBins {
  std::uint8_t band = 0;
  std::uint8_t sector = 0;
  std::uint8_t tile = 0;
  float band_share = 0;
  float sector_share = 0;
};

/// All that places a cell in its bins, so that a rank needs no other rank's cells. No cell changes its sums
/// abruptly when a build rounds its position: a rectilinear grid is cut by row and column, and on any other a
/// cell is shared between the two nearest bands, and sectors.
struct DigestFrame {
  struct Axis {
    double first = 0;  // the position of the first bin
    double step = 0;   // 0 without positions
    std::size_t steps = 0;
  };

  std::size_t cells = 0;
  std::size_t columns = 0;  // 0 unless the grid is rectilinear
  Axis north;
  Axis east;
  double meridian = 0;  // in the middle of the grid

  [[nodiscard]] CellBins bins_of(std::size_t cell, double latitude, double longitude) const;
};

/// A whole grid's cells in their bins.
class DigestBins {
 public:
  explicit DigestBins(const Grid& grid);

  /// All but the area mean. `missing` of the values stand in as 0.
  [[nodiscard]] LevelDigest digest(std::span<const float> values, std::size_t missing) const;
  [[nodiscard]] LevelDigest digest(std::span<const double> values, std::size_t missing) const;
  /// From plain sums, and the plain sum of squares.
  [[nodiscard]] LevelDigest normalised(LevelDigest level, std::size_t missing) const;

  /// The plain signed sums of the tiles that have cells.
  [[nodiscard]] std::vector<double> sketch(const Digest& digest) const;

  [[nodiscard]] const DigestPlaces& places() const { return places_; }
  [[nodiscard]] const DigestFrame& frame() const { return frame_; }

 private:
  void frame_positions(const Grid& grid);
  void place_rows_and_columns(const Grid& grid);
  template <class Value>
  [[nodiscard]] LevelDigest sum(std::span<const Value> values) const;
  template <class Value>
  [[nodiscard]] LevelDigest sum_rows(std::span<const Value> values) const;
  template <class Value>
  [[nodiscard]] LevelDigest sum_cells(std::span<const Value> values) const;
  DigestFrame frame_;
  AlignedVector<float> signs_;  // by cell; 0 for one without area, such as a halo's
  std::vector<CellBins> bins_;  // by cell, unless the grid is rectilinear
  Digest scales_{};             // 0 for a bin without cells
  double cells_ = 0;            // with area
  DigestPlaces places_;
};

}  // namespace ensign
