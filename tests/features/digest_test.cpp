#include "features/digest.hpp"
#include <cstddef>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "features/slabs.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

Grid regular_grid(std::size_t rows, std::size_t columns) {
  std::vector<double> latitudes(rows);
  std::vector<double> longitudes(columns);
  for (std::size_t row = 0; row < rows; ++row)
    latitudes[row] = -90 + 180 * (static_cast<double>(row) + 0.5) / static_cast<double>(rows);
  for (std::size_t column = 0; column < columns; ++column)
    longitudes[column] = 360 * static_cast<double>(column) / static_cast<double>(columns);
  return rectilinear_grid(latitudes, longitudes);
}

}  // namespace

TEST_CASE("a digest's bands and sectors are the means of their rows and columns") {
  const Grid grid = regular_grid(96, 48);
  std::vector<double> values(grid.cells);
  for (std::size_t cell = 0; cell < grid.cells; ++cell)
    values[cell] = grid.latitude(cell) + 1000 * grid.longitude(cell);
  const DigestBins bins(grid);
  const Digest sums = bins.digest(std::span<const double>(values), 0).sums;
  for (std::size_t band = 0; band < digest_bands; ++band) {
    const double middle = -90 + 3.75 * (static_cast<double>(band) + 0.5);
    CHECK(bins.places().latitudes[band] == Approx(middle));
    CHECK(sums[first_band + band] == Approx(middle + 1000 * 176.25));
  }
  for (std::size_t sector = 0; sector < digest_sectors; ++sector)
    CHECK(sums[first_sector + sector] == Approx(1000 * (15 * static_cast<double>(sector) + 3.75)));
}

TEST_CASE(
    "the distance of two digests is about the RMS difference of their fields, whether smooth or noisy") {
  const Grid grid = regular_grid(96, 192);
  const DigestBins bins(grid);
  Random random(5);
  std::vector<double> noise(grid.cells);
  for (double& value : noise) value = 3 * random.normal();
  // The RMS of 72 normal numbers has a relative error of 1/12.
  for (const auto& values : {noise, std::vector<double>(grid.cells, 3)})
    CHECK(tile_distance(bins.digest(std::span<const double>(values), 0).sums) == Approx(3).epsilon(0.25));
}

TEST_CASE("many output times are spaced out, and the earliest are kept") {
  CHECK(spaced_steps(3) == std::vector<std::size_t>{0, 1, 2});
  CHECK(spaced_steps(9) == std::vector<std::size_t>{0, 1, 2, 3, 4, 5, 6, 8});
  CHECK(spaced_steps(109) == std::vector<std::size_t>{0, 1, 2, 3, 4, 12, 36, 108});
}

TEST_CASE("levels share a digest only where a reference would outgrow 20 MB") {
  CHECK(levels_per_slab(std::vector<FieldShape>(10, {3, 32})) == 1);
  CHECK(levels_per_slab(std::vector<FieldShape>(200, {3, 32})) == 32);
}
