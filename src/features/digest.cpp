#include "features/digest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <complex>
#include <numbers>
#include <optional>
#include "compute/instruction_set.hpp"
#include "core/random.hpp"

namespace ensign {
namespace {

constexpr std::size_t tile_columns = 12;
constexpr std::size_t tile_rows = digest_tiles / tile_columns;

/// Cuts `count` items into `bins` runs of nearly one length.
constexpr std::size_t bin_of(std::size_t item, std::size_t count, std::size_t bins) {
  return item * bins / count;
}

double degrees_east_of(double longitude, double meridian) {
  return std::remainder(longitude - meridian, 360.0);
}

/// The middle of a regional grid. Absent for one that goes round the globe.
std::optional<double> central_meridian(const Grid& grid) {
  std::complex<double> sum;
  double total = 0;
  for (std::size_t cell = 0; cell < grid.cells; ++cell) {
    if (!std::isfinite(grid.longitude(cell))) continue;
    sum += std::polar(grid.weights[cell], grid.longitude(cell) * std::numbers::pi / 180);
    total += grid.weights[cell];
  }
  if (std::abs(sum) < 0.7 * total) return std::nullopt;
  return std::arg(sum) * 180 / std::numbers::pi;
}

}  // namespace

Digest difference(const Digest& a, const Digest& b) {
  Digest sums;
  std::ranges::transform(a, b, sums.begin(), std::minus());
  return sums;
}

double tile_distance(const Digest& difference) {
  const auto tiles = std::span(difference).subspan(first_tile);
  return std::sqrt(std::inner_product(tiles.begin(), tiles.end(), tiles.begin(), 0.0) / digest_tiles);
}

DigestBins::DigestBins(const Grid& grid) : signs_(grid.cells) {
  Random random(1, "digest");
  for (std::size_t cell = 0; cell < grid.cells; ++cell) {
    const float sign = random.bits() >> 63U == 0 ? 1 : -1;
    signs_[cell] = grid.weights[cell] > 0 ? sign : 0;
    cells_ += std::abs(signs_[cell]);
  }
  if (grid.kind == GridKind::rectilinear) {
    columns_ = grid.column_longitudes.size();
    place_rows_and_columns(grid);
  } else if (grid.has_positions()) {
    share_by_position(grid);
  } else {
    for (std::size_t cell = 0; cell < grid.cells; ++cell) {
      bands_.push_back({static_cast<std::uint8_t>(bin_of(cell, grid.cells, digest_bands))});
      sectors_.push_back({static_cast<std::uint8_t>(cell % digest_sectors)});
    }
  }
  const auto sum = [&](std::span<const float> values) { return columns_ > 0 ? sum_rows(values) : sum_cells(values); };
  const Digest counts = sum(std::vector<float>(grid.cells, 1)).sums;
  const Digest tile_counts = sum(signs_).sums;
  for (std::size_t at = first_band; at < digest_sums; ++at) {
    // At least one cell's worth, or a sliver of a cell would count as much as a whole one.
    scales_[at] = at < first_tile ? 1 / std::max(counts[at], 1.0) : 1 / std::sqrt(std::max(tile_counts[at], 1.0));
    if (at >= first_tile || counts[at] > 0 || places_.latitudes.empty()) continue;
    (at < first_sector ? places_.latitudes[at - first_band] : places_.longitudes[at - first_sector]) = NAN;
  }
}

void DigestBins::place_rows_and_columns(const Grid& grid) {
  const auto middles = [](const std::vector<double>& axis, std::size_t bins) {
    std::vector<double> firsts(bins, NAN);
    std::vector<double> places(bins, NAN);
    for (std::size_t index = 0; index < axis.size(); ++index) {
      const std::size_t bin = bin_of(index, axis.size(), bins);
      if (std::isnan(firsts[bin])) firsts[bin] = axis[index];
      places[bin] = firsts[bin] + degrees_east_of(axis[index], firsts[bin]) / 2;
    }
    return places;
  };
  places_ = {middles(grid.row_latitudes, digest_bands), middles(grid.column_longitudes, digest_sectors)};
}

void DigestBins::share_by_position(const Grid& grid) {
  // The bins stand at even steps from `first` to `last`; one beyond the final bin is the first again.
  const auto share = [](const std::vector<double>& positions, double first, double last, std::size_t steps,
                        std::size_t bins, std::vector<double>& places) {
    const double step = std::max(last - first, 1e-3) / static_cast<double>(steps);
    for (std::size_t bin = 0; bin < bins; ++bin) places.push_back(first + step * static_cast<double>(bin));
    std::vector<Share> shares;
    for (const double position : positions) {
      const double place = std::isfinite(position) ? (position - first) / step : 0;
      const auto bin = std::min(static_cast<std::size_t>(place), steps - 1);
      shares.push_back({static_cast<std::uint8_t>(bin), static_cast<std::uint8_t>((bin + 1) % bins),
                        place - static_cast<double>(bin)});
    }
    return shares;
  };
  const auto share_over_range = [&](const std::vector<double>& positions, std::size_t bins, std::vector<double>& places) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const double position : positions) {
      low = std::fmin(low, position);
      high = std::fmax(high, position);
    }
    return share(positions, low, high, bins - 1, bins, places);
  };
  bands_ = share_over_range(grid.cell_latitudes, digest_bands, places_.latitudes);
  const auto meridian = central_meridian(grid);
  const double middle = meridian.value_or(180);
  std::vector<double> longitudes = grid.cell_longitudes;
  for (double& longitude : longitudes) longitude = middle + degrees_east_of(longitude, middle);
  sectors_ = meridian ? share_over_range(longitudes, digest_sectors, places_.longitudes)
                      : share(longitudes, 0, 360, digest_sectors, digest_sectors, places_.longitudes);
}

/// Sums down the columns, band by band, which is quick and gives the same bits on every instruction set.
template <class Value>
LevelDigest DigestBins::sum_rows(std::span<const Value> values) const {
  LevelDigest level;
  const std::size_t rows = values.size() / columns_;
  AlignedVector<double> by_column(3 * columns_);
  double* plain = by_column.data();
  double* signed_sums = plain + columns_;
  double* squares = signed_sums + columns_;
  for (std::size_t row = 0; row < rows; ++row) {
    const Value* own = &values[row * columns_];
    const float* signs = &signs_[row * columns_];
#pragma omp simd
    for (std::size_t column = 0; column < columns_; ++column) {
      const double sign = signs[column];
      const double value = sign * static_cast<double>(own[column]);
      signed_sums[column] += value;
      plain[column] += sign * value;
      squares[column] += value * value;
    }
    const std::size_t band = bin_of(row, rows, digest_bands);
    if (band == bin_of(row + 1, rows, digest_bands)) continue;
    for (std::size_t sector = 0, column = 0; sector < digest_sectors; ++sector) {
      double sum = 0;
      double signed_sum = 0;
      for (; column * digest_sectors < (sector + 1) * columns_; ++column) {
        sum += std::exchange(plain[column], 0);
        signed_sum += std::exchange(signed_sums[column], 0);
      }
      level.sums[first_band + band] += sum;
      level.sums[first_sector + sector] += sum;
      level.sums[first_tile + bin_of(band, digest_bands, tile_rows) * tile_columns +
                 bin_of(sector, digest_sectors, tile_columns)] += signed_sum;
    }
  }
  level.mean_square = std::accumulate(squares, squares + columns_, 0.0);
  return level;
}

/// Its tiles are runs of cells, since a position's rounding would move a signed sum by more than a value's.
template <class Value>
LevelDigest DigestBins::sum_cells(std::span<const Value> values) const {
  LevelDigest level;
  const auto add = [&](std::size_t first, const Share& share, double value) {
    level.sums[first + share.bin] += (1 - share.of_next) * value;
    level.sums[first + share.next_bin] += share.of_next * value;
  };
  for (std::size_t tile = 0, cell = 0; tile < digest_tiles; ++tile) {
    double signed_sum = 0;
    double squares = 0;
    for (; cell * digest_tiles < (tile + 1) * values.size(); ++cell) {
      const double value = signs_[cell] * static_cast<double>(values[cell]);
      signed_sum += value;
      squares += value * value;
      add(first_band, bands_[cell], signs_[cell] * value);
      add(first_sector, sectors_[cell], signs_[cell] * value);
    }
    level.sums[first_tile + tile] = signed_sum;
    level.mean_square += squares;
  }
  return level;
}

template <class Value>
LevelDigest DigestBins::normalised(std::span<const Value> values, std::size_t missing) const {
  LevelDigest level = columns_ > 0 ? vectorised([&] { return sum_rows(values); }) : sum_cells(values);
  const double present = std::max(1.0, cells_ - static_cast<double>(missing));
  level.mean = std::accumulate(&level.sums[first_band], &level.sums[first_sector], 0.0) / present;
  level.mean_square /= present;
  std::ranges::transform(level.sums, scales_, level.sums.begin(), std::multiplies());
  return level;
}

LevelDigest DigestBins::digest(std::span<const float> values, std::size_t missing) const {
  return normalised(values, missing);
}

LevelDigest DigestBins::digest(std::span<const double> values, std::size_t missing) const {
  return normalised(values, missing);
}

}  // namespace ensign
