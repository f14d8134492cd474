#include <fmt/core.h>

#include <filesystem>
#include <numbers>

#include "data/dataset.hpp"
#include "io/netcdf_file.hpp"
#include "io/open.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "swm/measures.hpp"

namespace {

using ensign::NetcdfFile;

/// Runs the model, and returns every value of one variable of its output.
std::vector<double> modelled(const Scratch& scratch, const std::string& variable, const std::string& flags) {
  const auto ran = scratch.shell("ensign-swm " + flags);
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  return NetcdfFile::open(scratch / "out.nc").variable(variable).read();
}

/// A solid rotation of 10 m/s about an axis in the equator's plane, on a regular grid from south to north.
void write_tilted_rotation(const std::string& path, bool as_wind, double degrees_east = 360) {
  constexpr double degree = std::numbers::pi / 180;
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  for (int row = 0; row <= 72; ++row) latitudes.push_back(-90 + 2.5 * row);
  for (int column = 0; 2.5 * column < degrees_east; ++column) longitudes.push_back(-180 + 2.5 * column);
  const NetcdfFile file = NetcdfFile::create(path);
  for (const auto& [name, units, values] :
       {std::tuple{"lat", "degrees_north", latitudes}, {"lon", "degrees_east", longitudes}}) {
    file.add_dimension(name, values.size());
    file.add_variable(name, ensign::NetcdfType::float64, {name}).write(values);
    file.variable(name).set("units", units);
  }
  const auto add = [&](const char* name, double (*value)(double, double)) {
    std::vector<double> values;
    for (const double latitude : latitudes) {
      for (const double longitude : longitudes)
        values.push_back(value(latitude * degree, longitude * degree));
    }
    file.add_variable(name, ensign::NetcdfType::float64, {"lat", "lon"}).write(values);
  };
  if (as_wind) {
    add("u", [](double y, double x) { return 10 * std::sin(y) * std::cos(x); });
    add("v", [](double, double x) { return -10 * std::sin(x); });
  } else {
    add("vo", [](double y, double x) { return -20 / 6.37122e6 * std::cos(y) * std::cos(x); });
  }
  file.close();
}

}  // namespace

TEST_CASE("the output says when and where it is valid") {
  const Scratch scratch;
  CHECK(modelled(scratch, "time",
                 "--start 2025-12-31T18:00:00Z --level 850 --output-hours 12,1 --output-every 8") ==
        std::vector<double>{0, 1, 8, 12});
  const ensign::Dataset data = ensign::open_dataset({scratch / "out.nc"});
  CHECK(data.variables.size() == 10);
  const ensign::Variable& vo = *data.find("vo");
  CHECK(vo.units == "s-1");
  CHECK(vo.levels.values == std::vector<double>{850});
  CHECK(vo.times.back().valid == ensign::DateTime{2026, 1, 1, 6});
  CHECK(vo.times.back().start == ensign::DateTime{2025, 12, 31, 18});

  // No flow has a mean vorticity, but only the right weights show that.
  std::vector<double> values(vo.grid->cells);
  vo.read({.time = 3}, values);
  double sum = 0;
  double size = 0;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    sum += values[cell] * vo.grid->weights[cell];
    size += std::abs(values[cell]) * vo.grid->weights[cell];
  }
  CHECK(std::abs(sum) < 1e-13 * size);
}

TEST_CASE("the seed and the start each change the run") {
  const Scratch scratch;
  const auto plain = modelled(scratch, "h", "--hours 0");
  const auto member = modelled(scratch, "h", "--hours 0 --seed 1 --amplitude 1e-4");
  CHECK((modelled(scratch, "h", "--hours 0 --seed 1 --amplitude 1e-4") == member));
  CHECK((modelled(scratch, "h", "--hours 0 --seed 1") == plain));
  CHECK(relative_distance(modelled(scratch, "h", "--hours 0 --seed 2 --amplitude 1e-4"), member) > 1e-5);
  CHECK(relative_distance(modelled(scratch, "h", "--hours 0 --start 2000-01-02"), plain) > 1e-4);
  // Uniform noise has a variance of 1/3, and T31 keeps 32 x 32 of the grid's 96 x 48 degrees of freedom.
  CHECK(relative_distance(member, plain) == Approx(1e-4 * std::sqrt(32.0 * 32 / (96 * 48) / 3)).epsilon(0.1));
}

TEST_CASE("chosen steps are written at their own times") {
  const Scratch scratch;
  const std::string flags = "--precision bf16 --dither ";
  const auto at_end = modelled(scratch, "h", flags + "--hours 4");
  const auto series = modelled(scratch, "h", flags + "--output-steps 12,1,2,4");
  REQUIRE(series.size() == 4 * at_end.size());
  CHECK(std::equal(at_end.rbegin(), at_end.rend(), series.rbegin()));
  const ensign::Dataset data = ensign::open_dataset({scratch / "out.nc"});
  const auto& times = data.find("h")->times;
  CHECK(times.at(0).valid == ensign::DateTime{2000, 1, 1, 0, 20});
  CHECK(times.at(1).valid == ensign::DateTime{2000, 1, 1, 0, 40});
  CHECK(times.at(2).valid == ensign::DateTime{2000, 1, 1, 1, 20});
  CHECK(times.at(3).valid == ensign::DateTime{2000, 1, 1, 4, 0});
  CHECK(modelled(scratch, "time", "--output-steps 0,3 --hours 2") == std::vector<double>{0, 1, 2});
}

TEST_CASE("dither and fma change the steps and leave the start alone") {
  const Scratch scratch;
  const std::string flag = GENERATE("--dither", "--fma");
  const auto vo = [&](const std::string& flags) {
    return modelled(scratch, "vo", "--precision bf16 --seed 1 --amplitude 1e-4 --output-steps " + flags);
  };
  const std::string start = "--precision bf16 --seed 1 --amplitude 1e-4 --hours 0 ";
  CHECK((modelled(scratch, "h", start + flag) == modelled(scratch, "h", start)));
  CHECK((vo("1 " + flag) != vo("1")));
  CHECK((vo("1 " + flag) == vo("1 " + flag)));
}

TEST_CASE("fma shows in each member's first step of BF16 output") {
  const Scratch scratch;
  const std::string flags =
      fmt::format("--precision bf16 --amplitude 1e-4 --output-steps 1 --seed {}", GENERATE(range(1, 7)));
  const double gap =
      relative_distance(modelled(scratch, "h", flags + " --fma"), modelled(scratch, "h", flags));
  // The casts to BF16 can absorb a change that comes before them, and a trusted build then allows nothing.
  CHECK(gap > 0x1p-24 / 20);
  CHECK(gap < 0x1p-24 * 20);
}

TEST_CASE("the dither follows the seed") {
  const Scratch scratch;
  const std::string unperturbed = "--precision bf16 --dither --output-steps 1 --seed ";
  CHECK((modelled(scratch, "h", unperturbed + "1") != modelled(scratch, "h", unperturbed + "2")));
}

TEST_CASE("it starts from the vorticity or the wind in a file") {
  const Scratch scratch;
  // The second repeats its first column.
  const auto [as_wind, degrees_east] = GENERATE(table<bool, double>({{false, 360}, {true, 361}}));
  write_tilted_rotation(scratch / "in.nc", as_wind, degrees_east);
  const auto v = modelled(scratch, "v", "--init in.nc --hours 0");
  std::vector<double> expected(v.size());
  for (std::size_t cell = 0; cell < v.size(); ++cell)
    expected[cell] = -10 * std::sin(2 * std::numbers::pi * static_cast<double>(cell % 96) / 96);
  CHECK(relative_distance(v, expected) < 5e-3);
}

TEST_CASE("it picks the start's time from a file") {
  const Scratch scratch;
  REQUIRE(scratch.shell("ensign-swm --level 500 --output-every 6 --hours 12 --out series.nc").status == 0);
  const auto expected = modelled(scratch, "vo", "--hours 6");
  CHECK(relative_distance(modelled(scratch, "vo", "--init series.nc --start 2000-01-01T06:00:00Z --hours 0"),
                          expected) < 1e-3);
  CHECK(NetcdfFile::open(scratch / "out.nc").variable("level").read() == std::vector<double>{500});
  CHECK_THAT(scratch.shell("ensign-swm --init series.nc --start 2000-01-05").err,
             Says("to 2000-01-01T12:00:00Z"));
  CHECK_THAT(scratch.shell("ensign-swm --init series.nc --level 850").err, Says("is on 500 hPa"));
  CHECK(scratch.shell("ensign-swm --init series.nc --out ./series.nc").status == 2);
}

TEST_CASE("a day's forecast from ERA5 beats persistence") {
  NEEDS_REAL_DATA();
  const Scratch scratch;
  const std::string era5 = fmt::format("--init '{}' ", real_data("era5/vo850_djf.zarr"));
  const auto today = modelled(scratch, "vo", era5 + "--start 2026-01-15T00:00:00Z --hours 0");
  const auto tomorrow = modelled(scratch, "vo", era5 + "--start 2026-01-16T00:00:00Z --hours 0");
  const auto forecast = modelled(scratch, "vo", era5 + "--start 2026-01-15T00:00:00Z --hours 24");
  CHECK(relative_distance(forecast, tomorrow) < relative_distance(today, tomorrow));
  CHECK(scratch.shell(fmt::format("ensign-swm --init '{}'", real_data("era5/uv850.nc"))).status == 0);
}

TEST_CASE("bad input leaves no output and says why") {
  const Scratch scratch;
  write_tilted_rotation(scratch / "regional.nc", false, 90);
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"--hours 0.5", "not a whole number of 1200 s steps"},
      {"--hours 6 --output-hours 12", "--output-hours 12"},
      {"--hours 1 --output-steps 4", "--output-steps 4"},
      {"--output-steps=-1", "--output-steps -1"},
      {"--output-steps 1,2 --dt 0.5", "--dt 0.5"},
      {"--output-steps 1.5", "--output-steps"},
      {"--output-steps 3000001", "out of range"},
      {"--fma --device cuda", "the GPU always fuses"},
      {"--dither", "Use --precision bf16"},
      {"--dither --precision fp32", "fp32 casts nothing to BF16"},
      {"--amplitude nan", "--amplitude"},
      {"--bug lcoal", "local"},
      {"--precision fp16", "fp16"},
      {"--start tomorrow", "not a time"},
      {"--init regional.nc", "not on a global"},
      {"--dt 7200 --hours 48", "blown up"},
  }));
  const auto ran = scratch.shell("ensign-swm " + flags);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Says(message));
  CHECK_FALSE(std::filesystem::exists(scratch / "out.nc"));
}

TEST_CASE("asking for a GPU where there is none is an error") {
  const auto ran = Scratch().shell("CUDA_VISIBLE_DEVICES= ensign-swm --device cuda");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Says("Use --device cpu"));
}
