#include "data/regrid.hpp"

#include <algorithm>
#include <numeric>

#include "data/common_grid.hpp"
#include "data/grids.hpp"
#include "support/catch.hpp"

namespace ensign {
namespace {

std::vector<double> regridded(const Grid& source, const Grid& target, const std::vector<double>& values) {
  std::vector<double> result(target.cells);
  Regridder(source, target).apply<double>(values, result);
  return result;
}

double area_mean(const Grid& grid, const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), grid.weights.begin(), 0.0) /
         std::reduce(grid.weights.begin(), grid.weights.end());
}

Grid octahedral_grid() {
  const std::vector<double> latitudes = evenly(87.5, -87.5, -5);
  std::vector<std::size_t> lengths;
  std::vector<double> longitudes;
  for (std::size_t row = 0; row < latitudes.size(); ++row) {
    const std::size_t length = lengths.emplace_back(20 + 4 * std::min(row, latitudes.size() - 1 - row));
    for (std::size_t at = 0; at < length; ++at) longitudes.push_back(360 * double(at) / double(length));
  }
  return reduced_grid(latitudes, lengths, longitudes);
}

TEST_CASE("regridding conserves the area mean between any rectilinear and reduced grids") {
  const std::vector<Grid> grids{global_grid(7.5), rectilinear_grid(evenly(88, -88, -4), evenly(-180, 177, 3)),
                                octahedral_grid()};
  for (const Grid& source : grids) {
    const auto values =
        sampled(source, [](double y, double x) { return smooth_field(y, x) + std::sin(y * x); });
    for (const Grid& target : grids) {
      if (&source == &target) continue;
      CHECK(area_mean(target, regridded(source, target, values)) ==
            Approx(area_mean(source, values)).epsilon(1e-12));
    }
  }
}

TEST_CASE("a coarse cell is the area-weighted mean of the cells that overlap it") {
  // The coarse cell at 30N 0E spans 15N to 45N and 15W to 15E; the fine ones beside it lie half within.
  const Grid fine = global_grid(15);
  const auto values = sampled(fine, [](double y, double x) { return y == 45 && x == 345 ? 1 : 0; });
  const double share = (sin_degrees(45) - sin_degrees(37.5)) / (sin_degrees(45) - sin_degrees(15)) / 4;
  CHECK(regridded(fine, global_grid(30), values)[4 * 12] == Approx(share).epsilon(1e-12));
}

TEST_CASE("a mask neither spreads nor pulls its neighbours towards zero") {
  const Grid coarse = global_grid(10);
  for (const Grid& fine : {global_grid(2.5), octahedral_grid(), spiral_mesh(8000)}) {
    const auto is_land = [](double y, double x) { return y > 3 && y < 57 && x > 43 && x < 128; };
    const auto result =
        regridded(fine, coarse, sampled(fine, [&](double y, double x) { return is_land(y, x) ? NAN : 7.0; }));
    CHECK(std::ranges::all_of(result,
                              [](double value) { return std::isnan(value) || std::abs(value - 7) < 1e-12; }));
    for (std::size_t cell = 0; cell < coarse.cells; ++cell) {
      if (std::isnan(result[cell])) CHECK(is_land(coarse.latitude(cell), coarse.longitude(cell)));
    }
    CHECK(std::isnan(result[12 * 36 + 8]));  // 30N 80E
  }
}

TEST_CASE("another order of the same cells changes no value") {
  const Grid plain = global_grid(10);
  const Grid turned = rectilinear_grid(evenly(90, -90, -10), evenly(-180, 180, 10));
  const auto field = [](double y, double x) { return y * 1000 + std::fmod(x + 360, 360) + 0.1; };
  CHECK(Regridder(turned, plain).method() == Regridder::Method::reorder);
  CHECK(regridded(turned, plain, sampled(turned, field)) == sampled(plain, field));
}

TEST_CASE("a mesh is regridded by area, to within its own resolution") {
  const Grid mesh = spiral_mesh(10000);
  const Grid target = global_grid(5);
  const auto result = regridded(mesh, target, sampled(mesh, smooth_field));
  const auto expected = sampled(target, smooth_field);
  double worst = 0;
  for (std::size_t cell = 0; cell < target.cells; ++cell)
    worst = std::max(worst, std::abs(result[cell] - expected[cell]));
  CHECK(worst < 0.05);
  CHECK(area_mean(target, result) == Approx(2).epsilon(1e-4));
  CHECK(Regridder(mesh, target).outside().empty());
}

TEST_CASE("a regional grid fills only the cells that it covers") {
  const Grid target = global_grid(10);
  const Grid alps = rectilinear_grid(evenly(30, 60, 1), evenly(-20, 20, 1));
  // Whole cells: 40N and 50N, at 10W, 0 and 10E.
  CHECK(Regridder(alps, target).outside().size() == target.cells - 6);

  Grid mesh{
      .kind = GridKind::unstructured, .cells = alps.cells, .weights = alps.weights, .weight_source = "area"};
  mesh.cell_latitudes = sampled(alps, [](double y, double) { return y; });
  mesh.cell_longitudes = sampled(alps, [](double, double x) { return x; });
  const std::size_t filled = target.cells - Regridder(mesh, target).outside().size();
  CHECK((filled >= 6 && filled <= 20));
}

TEST_CASE("the common grid is the coarser one, or a regular one") {
  const auto coarse = std::make_shared<const Grid>(global_grid(10));
  const auto fine = std::make_shared<const Grid>(global_grid(2));
  const auto mesh = std::make_shared<const Grid>(spiral_mesh(1650));  // cells of 5 degrees
  CHECK(common_grid({fine, coarse}, {}) == coarse);
  CHECK(common_grid({mesh, coarse}, {}) == coarse);
  CHECK(common_grid({mesh, mesh}, {}) == mesh);
  CHECK(describe(*common_grid({fine, mesh}, {})) == "regular 72 x 37");
  CHECK(describe(*common_grid({fine, coarse}, 1.5)) == "regular 240 x 121");
  CHECK_THROWS_WITH(common_grid({fine}, 7), Says("do not divide 180"));
  CHECK_THROWS_WITH(common_grid({fine}, 0), Says("do not divide 180"));
  CHECK_THROWS_WITH(common_grid({fine}, 0.001), Says("100 million"));
}

}  // namespace
}  // namespace ensign
