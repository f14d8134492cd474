#include <fmt/core.h>

#include "io/netcdf_file.hpp"
#include "jobs/field_file.hpp"

namespace {

FieldFile small_series(std::vector<double> hours, const std::function<double(const FieldPoint&)>& value) {
  return {.starts = std::move(hours),
          .levels = {},
          .latitudes = {-45, 45},
          .longitudes = {0, 180},
          .variables = {{"x", "1", value}}};
}

// With a truth of zero the climatology's bias, as a baseline, is the value that was chosen for the valid
// time.
double climate_at(const Scratch& scratch, double hours) {
  small_series({hours}, [](const FieldPoint&) { return 0; }).write(scratch / "t.nc");
  return number(run_json(
      scratch, "score --forecast t.nc --truth t.nc --analyses --climatology c.nc")["baselines"][0]["bias"]);
}

TEST_CASE("a climatology is the triangular mean by day of year and hour") {
  const Scratch scratch;
  // 2026 and 2027 at 00 and 12 UTC: zero, but for a spike on 1 January 2026 at noon.
  constexpr double new_year = 31 * 24;
  small_series(evenly(new_year, new_year + 730 * 24 - 12, 12), [](const FieldPoint& at) {
    return at.start == new_year + 12 ? 1800 : 0;
  }).write(scratch / "series.nc");
  CHECK(run_json(scratch, "climatology series.nc -o c.nc")["days"] == 366);
  std::filesystem::copy_file(scratch / "c.nc", scratch / "newer.nc");
  const ensign::NetcdfVariable stored = ensign::NetcdfFile::open(scratch / "c.nc").variable("x");
  CHECK(stored.dimensions() == std::vector<std::string>{"hour", "dayofyear", "latitude", "longitude"});
  // The weights 30, 29, ... of two years add up to 1800.
  const auto noon_of_day = [&](std::size_t day) {
    return stored.read({{1, day - 1, 0, 0}, {1, 1, 1, 1}})[0];
  };
  CHECK(noon_of_day(1) == Approx(30));
  CHECK(noon_of_day(30) == Approx(1));
  CHECK(noon_of_day(31) == 0);
  CHECK(noon_of_day(365) == Approx(29));
  CHECK(noon_of_day(366) == Approx(29));
  CHECK(climate_at(scratch, new_year + 10 * 24 + 12) == Approx(20));
  CHECK(climate_at(scratch, new_year + 10 * 24) == 0);

  CHECK_THAT(refusal(scratch, "score --forecast t.nc --truth t.nc --climatology series.nc"),
             Says("a series, not a climatology"));
  ensign::NetcdfFile::modify(scratch / "newer.nc").set("format_version", 2);
  CHECK_THAT(refusal(scratch, "score --forecast t.nc --truth t.nc --climatology newer.nc"),
             Says("format version 2"));
  CHECK_THAT(refusal(scratch, "climatology series.nc -o series.nc"), Says("series.nc"));
  CHECK_THAT(refusal(scratch, "climatology series.nc -o d.nc --window 60"), Says("odd number"));
  CHECK_THAT(refusal(scratch, "climatology series.nc -o d.nc --hours 6"), Says("at hour 6"));
  run_json(scratch, "climatology series.nc -o c.nc --period 2026-06-01/2026-08-31");
  CHECK_THAT(refusal(scratch, "score --forecast t.nc --truth t.nc --climatology c.nc"),
             Says("c.nc: it has no values of x for 2026-01-11"));
}

TEST_CASE("monthly and seasonal climatologies are read, with labels or with dates") {
  const Scratch scratch;
  const auto labelled = [&](const std::string& axis, const std::string& declaration,
                            const std::string& labels, int count) {
    std::string values = "1, 1, 1, 1";
    for (int at = 4; at < 4 * count; ++at) values += ", " + std::to_string(1 + at / 4);
    scratch.netcdf("c.nc", "netcdf c { dimensions: " + axis + " = " + std::to_string(count) +
                               ", lat = 2, lon = 2; variables: " + declaration +
                               "; double lat(lat), lon(lon), x(" + axis +
                               ", lat, lon); lat:units = \"degrees_north\";"
                               "lon:units = \"degrees_east\"; data: lat = -45, 45; lon = 0, 180; " +
                               axis + " = " + labels + "; x = " + values + ";}");
  };
  constexpr double first_of_march = 90 * 24;
  labelled("month", "int month(month)", "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12", 12);
  CHECK(climate_at(scratch, first_of_march - 6) == Approx(2));
  CHECK(climate_at(scratch, first_of_march) == Approx(3));
  labelled("season", "string season(season)", R"("DJF", "JJA", "MAM", "SON")", 4);
  CHECK(climate_at(scratch, first_of_march) == Approx(3));
  labelled("time", "int time(time); time:units = \"days since 1990-01-01\"", "15, 105, 196, 288", 4);
  CHECK(climate_at(scratch, 0) == Approx(1));
  CHECK(climate_at(scratch, first_of_march) == Approx(2));
  labelled("time", "int time(time); time:units = \"days since 1990-01-01\"", "15, 45, 74", 3);
  CHECK(climate_at(scratch, first_of_march) == Approx(3));
  CHECK_THAT(refusal(scratch, "score --forecast " + small_series({0}, weather).write(scratch / "t.nc") +
                                  " --truth t.nc --climatology c.nc"),
             Says("has nothing for 2025-12-01"));
  labelled("time", "int time(time); time:units = \"days since 1990-01-01\"", "196", 1);
  CHECK_THAT(
      run_json(scratch, "score --forecast t.nc --truth t.nc --analyses --climatology c.nc")["notes"].dump(),
      Says("a single field, dated 1990-07-16"));
}

TEST_CASE("one month or season cut from a climatology serves that one alone") {
  const Scratch scratch;
  for (const auto& [name, declaration, label] :
       {std::array<std::string, 3>{"month", "int month", "3"}, {"season", "string season", "\"MAM\""}}) {
    scratch.netcdf("c.nc", fmt::format(R"(netcdf c {{ dimensions: lat = 2, lon = 2; variables: {1};
        double lat(lat), lon(lon), x(lat, lon); x:coordinates = "{0}";
        data: lat = -45, 45; lon = 0, 180; {0} = {2}; x = 7, 7, 7, 7; }})",
                                       name, declaration, label));
    CHECK(climate_at(scratch, 95 * 24) == Approx(7));
    small_series({0}, weather).write(scratch / "t.nc");
    CHECK_THAT(refusal(scratch, "score --forecast t.nc --truth t.nc --climatology c.nc"),
               Says("has nothing for 2025-12-01"));
  }
}

}  // namespace
