#include <fmt/core.h>

#include "jobs/field_file.hpp"

namespace {

const std::string score_spelled =
    "score --forecast f.nc --truth t.nc --climatology c.nc --regions global,europe ";

double patterned_error(const FieldPoint& at) {
  return at.lead + at.latitude + 30 * sin_degrees(at.longitude);
}

struct WithPlainScore : Scratch {
  WithPlainScore() {
    FieldFile{.levels = {850, 500},
              .variables = {{.value =
                                 [](const FieldPoint& at) {
                                   return FileVariable().value(at) - (at.level - 500) * 115;
                                 }}}}
        .write(*this / "t.nc");
    FieldFile{.starts = {},
              .variables = {{.value = [](const FieldPoint& at) { return 55000 + at.latitude; }}}}
        .write(*this / "c.nc");
    forecast.write(*this / "f.nc");
    plain = run_json(*this, score_spelled)["scores"];
  }

  // Returns the notes.
  [[nodiscard]] std::string check_same_score(const std::string& options = "") const {
    forecast.write(*this / "f.nc");
    const auto result = run_json(*this, score_spelled + options);
    for (const auto& expected : plain) {
      const auto row = row_with(result["scores"], {{"variable", "z"},
                                                   {"level", 500},
                                                   {"lead_hours", expected["lead_hours"]},
                                                   {"region", expected["region"]}});
      for (const char* metric : {"rmse", "bias", "acc"})
        CHECK(number(row[metric]) == Approx(number(expected[metric])).epsilon(1e-9));
    }
    return result["notes"].dump();
  }

  void respell(const std::string& name, const std::string& units, double divisor) {
    forecast.variables[0] = {
        name, units,
        [value = forecast.variables[0].value, divisor](const FieldPoint& at) { return value(at) / divisor; }};
  }

  FieldFile forecast = forecast_file(patterned_error);
  nlohmann::json plain;
};

TEST_CASE_METHOD(WithPlainScore, "the same field in another spelling gives the same score") {
  SECTION("north to south, from the date line round to it again") {
    forecast.latitudes = evenly(90, -90, -15);
    forecast.longitudes = evenly(-180, 180, 15);
    CHECK_THAT(check_same_score(), Says("reordered"));
  }
  SECTION("height, on levels in pascals") {
    respell("zg", "gpm", 9.80665);
    forecast.levels = {50000};
    forecast.level_units = "Pa";
    CHECK_THAT(check_same_score(), Says("zg is taken for the truth's z") && Says("9.80665"));
  }
  SECTION("the level in the name") {
    respell("Z500", "m", 9.80665);
    forecast.levels = {};
    CHECK_THAT(check_same_score(), Says("Z500 is taken for the truth's z 500 hPa"));
  }
  SECTION("no units, as in WeatherBench 2") {
    respell("geopotential", "", 1);
    CHECK_THAT(check_same_score(), Says("has no units"));
  }
  SECTION("a name of the model's own") {
    respell("mid", "dam", 98.0665);
    forecast.levels = {};
    CHECK_THAT(check_same_score("--map mid=z@500"), Says("converted from dam"));
    CHECK_THAT(refusal(*this, score_spelled), Says("none of its fields (mid)") && Says("--map"));
    CHECK_THAT(refusal(*this, score_spelled + "--map mid=zz"), Says("t.nc: it has no zz"));
  }
}

TEST_CASE_METHOD(WithPlainScore,
                 "values that contradict their units, and units that don't fit, are refused") {
  respell("z", "m", 1);
  forecast.write(*this / "f.nc");
  CHECK_THAT(refusal(*this, score_spelled),
             Says("f.nc: the values of z 500 hPa") && Says("contradict its units 'm'"));
  CHECK_THAT(refusal(*this, "score --forecast f.nc --truth f.nc"), Says("contradict"));
  respell("z", "", 9.80665);
  forecast.write(*this / "f.nc");
  CHECK_THAT(refusal(*this, score_spelled), Says("has no units") && Says("look like 'm'"));
  respell("z", "K", 1);
  forecast.write(*this / "f.nc");
  CHECK_THAT(refusal(*this, score_spelled), Says("cannot be converted"));
  CHECK_THAT(refusal(*this, "score --forecast t.nc --truth t.nc --levels 700"), Says("the level 700"));
}

TEST_CASE("Celsius is scored against kelvin") {
  const Scratch scratch;
  const auto write = [&](const char* file, const char* name, const char* units, double value) {
    FieldFile{.levels = {}, .variables = {{name, units, [=](const FieldPoint&) { return value; }}}}.write(
        scratch / file);
  };
  const std::string command = "score --forecast f.nc --truth t.nc --analyses";
  write("t.nc", "t2m", "K", 283.15);
  write("f.nc", "tas", "degC", 12);
  CHECK(number(row_with(run_json(scratch, command)["scores"], {{"lead_hours", 0}, {"starts", 11}})["bias"]) ==
        Approx(2));
  write("f.nc", "tas", "K", 12);
  CHECK_THAT(refusal(scratch, command), Says("look like 'degC'"));
}

TEST_CASE("regridding agrees with cdo's remapcon, masks included") {
  const Scratch scratch;
  SKIP_UNLESS(scratch.shell("cdo --version").status == 0, "cdo is not installed");
  const auto rough = [](const FieldPoint& at) {
    const bool is_land = at.latitude > 11 && at.latitude < 52 && at.longitude > 33 && at.longitude < 101;
    return is_land ? NAN : smooth_field(at.latitude, at.longitude) + std::sin(at.latitude * at.longitude);
  };
  FieldFile{.starts = {0},
            .levels = {},
            .latitudes = evenly(88, -88, -4),
            .longitudes = evenly(-178, 178, 4),
            .variables = {{"x", "1", rough}}}
      .write(scratch / "fine.nc");
  REQUIRE(scratch.shell("cdo -s -b F64 remapcon,r36x18 -setmissval,-9e33 -setmissval,nan fine.nc coarse.nc")
              .status == 0);
  for (const char* order : {"--forecast fine.nc --truth coarse.nc", "--forecast coarse.nc --truth fine.nc"}) {
    const auto result = run_json(scratch, std::string("score ") + order);
    CHECK(number(result["scores"][0]["rmse"]) < 1e-9);
    CHECK(result["grids"][0] == "regular 36 x 18");
  }
}

TEST_CASE("a regional forecast is scored where it has cells") {
  const Scratch scratch;
  FieldFile().write(scratch / "t.nc");
  FieldFile regional = forecast_file();
  regional.latitudes = evenly(30, 60, 15);
  regional.longitudes = evenly(-30, 45, 15);
  regional.write(scratch / "f.nc");
  const auto result = run_json(scratch, "score --forecast f.nc --truth t.nc");
  CHECK(number(result["scores"][0]["rmse"]) == Approx(10));
  CHECK_THAT(result["grids"].dump(), Says("of it that all inputs cover"));
  CHECK_THAT(refusal(scratch, "score --forecast f.nc --truth t.nc --regions sh"),
             Says("the region sh is empty"));
  forecast_file().write(scratch / "global.nc");
  CHECK_THAT(refusal(scratch, "scorecard --control global.nc --candidate f.nc --truth t.nc"),
             Says("one domain"));
}

TEST_CASE("a mesh is weighted by its areas, and refused without them") {
  const Scratch scratch;
  const auto mesh = [&](const std::string& name, const std::string& values, bool with_areas) {
    scratch.netcdf(
        name,
        std::string("netcdf m { dimensions: ncol = 3; variables: double lat(ncol), lon(ncol), X(ncol)") +
            (with_areas ? ", area(ncol)" : "") +
            "; lat:units = \"degrees_north\"; lon:units = \"degrees_east\";"
            "data: lat = -40, 0, 50; lon = 10, 130, 250; X = " +
            values + ";" + (with_areas ? "area = 1, 2, 5;}" : "}"));
  };
  mesh("t.nc", "0, 0, 0", true);
  mesh("f.nc", "8, 0, 16", false);
  const auto result = run_json(scratch, "score --forecast f.nc --truth t.nc --regions global,sh");
  CHECK(number(result["scores"][0]["bias"]) == Approx(11));
  CHECK(number(result["scores"][1]["bias"]) == Approx(8));
  CHECK_THAT(refusal(scratch, "score --forecast f.nc --truth f.nc"), Says("no cell areas") && Says("--grid"));
}

TEST_CASE("levels match across units but not across kinds, and caveats of time are noted") {
  const Scratch scratch;
  const auto write = [&](const std::string& name, int level, const std::string& attributes) {
    scratch.netcdf(name,
                   fmt::format(R"(netcdf x {{ dimensions: time = 1, level = 1, lat = 2, lon = 2; variables:
        double time(time), level(level), lat(lat), lon(lon), tp(time, level, lat, lon);
        time:units = "days since 2024-02-28"; {};
        data: time = 0; level = {}; lat = -45, 45; lon = 0, 180; tp = 1, 2, 3, 4; }})",
                               attributes, level));
  };
  const std::string command = "score --forecast f.nc --truth t.nc";
  write("t.nc", 5, R"(level:units = "m")");
  write("f.nc", 500, R"(level:units = "cm"; time:calendar = "noleap")");
  CHECK_THAT(run_json(scratch, command)["notes"].dump(),
             Says("calendar is noleap") && Says("tp is a sum over time"));
  write("t.nc", 100, R"(level:units = "millibars")");
  write("f.nc", 100, R"(level:long_name = "model_level_number")");
  CHECK_THAT(refusal(scratch, command), Says("none of its fields"));
}

}  // namespace
