#include "data/regions.hpp"

#include <fmt/core.h>

#include "core/random.hpp"
#include "data/grids.hpp"
#include "scoring/regional_means.hpp"
#include "support/catch.hpp"

namespace ensign {
namespace {

TEST_CASE("regions include their ends, in either spelling of longitude") {
  const Region europe = parse_regions({"europe"}).front();
  for (const double longitude : {-12.5, 347.5, 0.0, 360.0, 42.5}) CHECK(europe.holds_longitude(longitude));
  for (const double longitude : {-12.6, 347.4, 42.6, 180.0}) CHECK_FALSE(europe.holds_longitude(longitude));
  CHECK(europe.holds_latitude(75));
  CHECK_FALSE(europe.holds_latitude(34.9));

  const Region outer = parse_regions({"extra_tropics"}).front();
  CHECK((outer.holds_latitude(-20) && outer.holds_latitude(20) && !outer.holds_latitude(19.9)));
  const Region date_line = parse_regions({"fiji=-25:-10:170:-170"}).front();
  CHECK((date_line.holds_longitude(180) && date_line.holds_longitude(190) && !date_line.holds_longitude(0)));
  CHECK(parse_regions({"all", "nh"}).size() == 16);
}

TEST_CASE("a bad region says what to write") {
  CHECK_THROWS_WITH(parse_regions({"eurpe"}), Says("Did you mean 'europe'"));
  CHECK_THROWS_WITH(parse_regions({"a=50:40:0:10"}), Says("south before north"));
  CHECK_THROWS_WITH(parse_regions({"a=40:50:0"}), Says("SOUTH:NORTH:WEST:EAST"));
  CHECK_THROWS_WITH(parse_regions({"nh=0:90:0:360"}), Says("not built in"));
  CHECK_THROWS_WITH(parse_regions({"a=0:1:0:1", "a=0:2:0:2"}), Says("twice"));
}

TEST_CASE("regional means in one pass equal those of each region alone") {
  std::vector<std::string> names{"all"};
  for (int box = 0; box < 70; ++box) {
    names.push_back(fmt::format("box{0}=-30:{0}:{1}:{2}", box, 5 * box - 20, 5 * box + 9));
  }
  const std::vector<Region> regions = parse_regions(names);
  for (const Grid& grid : {global_grid(10), spiral_mesh(900)}) {
    const auto weights = std::make_shared<const std::vector<double>>(grid.weights);
    const RegionalMeans means(grid, regions, std::vector(regions.size(), weights));
    Random random(2);
    std::vector<double> errors = sampled(grid, [&](double, double) { return random.normal(); });
    const ComparedFields fields{std::span<const double>(errors), {}, {}};
    const auto whole =
        means.of_whole_fields(fields).forecast.value_or(std::vector<ErrorMoments>(regions.size()));
    const std::vector<double> complete = errors;
    for (std::size_t cell = 0; cell < grid.cells; cell += 7) errors[cell] = NAN;
    CHECK_FALSE(means.of_whole_fields(fields).forecast);
    const std::vector<ErrorMoments> valid = means.of_valid_cells(fields);

    for (std::size_t at = 0; at < regions.size(); ++at) {
      std::array<double, 2> weight{};  // of the valid cells, and of the others
      std::array<double, 2> squares{};
      for (std::size_t cell = 0; cell < grid.cells; ++cell) {
        if (!regions[at].holds_latitude(grid.latitude(cell)) ||
            !regions[at].holds_longitude(grid.longitude(cell)))
          continue;
        weight[cell % 7 == 0] += grid.weights[cell];
        squares[cell % 7 == 0] += grid.weights[cell] * complete[cell] * complete[cell];
      }
      CHECK(whole[at].squared_error ==
            Approx((squares[0] + squares[1]) / (weight[0] + weight[1])).epsilon(1e-12));
      CHECK(valid[at].squared_error == Approx(squares[0] / weight[0]).epsilon(1e-12));
      CHECK(valid[at].coverage == Approx(weight[0] / (weight[0] + weight[1])).epsilon(1e-12));
    }
  }
}

}  // namespace
}  // namespace ensign
