#include "io/cf/time_units.hpp"
#include "io/open.hpp"
#include "io/reading.hpp"

using namespace ensign;
using std::chrono::hours;

namespace {

// One cell, so that a field is one number.
std::string point_file(const Scratch& scratch, const std::string& name, const std::string& dimensions,
                       const std::string& variables, const std::string& data) {
  return scratch.netcdf(name,
                        cdl("lat = 1; lon = 1;" + dimensions, "double lat(lat); double lon(lon);" + variables,
                            "lat = 0; lon = 0;" + data));
}

Dataset open_point(const Scratch& scratch, const std::string& dimensions, const std::string& variables,
                   const std::string& data) {
  return open_dataset({point_file(scratch, "x.nc", dimensions, variables, data)});
}

const std::string time_in_hours = "double time(time); time:units = \"hours since 2020-01-01\";";

std::string one_time(const Scratch& scratch, const std::string& name, int hour, const std::string& variables,
                     const std::string& data) {
  return point_file(scratch, name, "time = 1;", time_in_hours + variables,
                    "time = " + std::to_string(hour) + ";" + data);
}

std::optional<DateTime> date_of(double value, const char* label, Calendar calendar = Calendar::standard) {
  const std::optional<TimeUnits> units = parse_time_units(label, calendar);
  return units ? units->date(value) : std::nullopt;
}

}  // namespace

TEST_CASE("time may be counted in any unit from any epoch") {
  const DateTime expected{2020, 3, 1, 6};
  CHECK(date_of(1053294 + 48, "hours since 1900-01-01 00:00:00.0") == expected);
  CHECK(date_of(1583042400, "seconds since 1970-01-01") == expected);
  CHECK(date_of(1583042400e9, "nanoseconds since 1970-01-01T00:00:00Z") == expected);
  CHECK(date_of(60.25, "Days since 2020") == expected);
  CHECK(date_of(-60, "minutes since 2020-03-01 09:00 +02:00") == expected);
  CHECK(date_of(59.25, "days since 2020-1-1", Calendar::noleap) == expected);
  CHECK(date_of(14, "months since 2019-01-01 06:00") == expected);
  CHECK(date_of(0.5, "months since 1960-01-01", Calendar::day360) == DateTime{1960, 1, 16});
  CHECK_FALSE(date_of(1, "fortnights since 2020-01-01"));
  CHECK_FALSE(date_of(1e30, "days since 2020-01-01"));
  CHECK_FALSE(date_of(20201301, "day as %Y%m%d.%f"));
}

TEST_CASE("missing values are NaN however they are marked") {
  const Scratch scratch;
  const Dataset dataset =
      open_cdl(scratch, "x = 4;",
               "float unwritten(x); float filled(x); filled:_FillValue = -1.f; filled:missing_value = 1e20, "
               "-2., -3.; double ranged(x);"
               "ranged:valid_range = 0., 10.; short packed(x); packed:scale_factor = 0.5; packed:add_offset "
               "= 100.; packed:_FillValue = -32767s;"
               "packed:valid_max = 110.f; byte bytes(x); bytes:_Unsigned = \"true\"; bytes:_FillValue = -1b;",
               "unwritten = 1, _, NaN, Infinity; filled = -1, 1e20, -2, 0; ranged = -1, 0, 10, 11; packed = "
               "-2, _, 20, 21; bytes = -2, -1, 0, 1;");
  CHECK(field(named(dataset, "unwritten")) == Values{1, missing, missing, HUGE_VAL});
  CHECK(field(named(dataset, "filled")) == Values{missing, missing, missing, 0});
  CHECK(field(named(dataset, "ranged")) == Values{missing, 0, 10, missing});
  CHECK(field(named(dataset, "packed")) == Values{99, missing, 110, missing});
  CHECK(field(named(dataset, "bytes")) == Values{254, missing, 0, 1});
  CHECK(named(dataset, "packed").quantum == 0.5);
  CHECK_FALSE(named(dataset, "packed").read_floats);
}

TEST_CASE("starts by leads are flattened, whichever is outermost") {
  const Scratch scratch;
  const Variable z =
      named(open_point(scratch, "time = 2; prediction_timedelta = 2; level = 2; number = 2;",
                       time_in_hours +
                           "int64 prediction_timedelta(prediction_timedelta); prediction_timedelta:units = "
                           "\"nanoseconds\"; int level(level); int number(number);"
                           "float z(number, prediction_timedelta, time, level, lon, lat);",
                       "time = 12, 0; prediction_timedelta = 0, 43200000000000; level = 500, 850; number = "
                       "1, 7; z = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15;"),
            "z");
  REQUIRE(z.times.size() == 4);
  CHECK(z.times[1] == TimeStep{DateTime{2020, 1, 1, 12}, DateTime{2020, 1, 1}, hours(12)});
  CHECK(z.times[2] == TimeStep{DateTime{2020, 1, 1, 12}, DateTime{2020, 1, 1, 12}, hours(0)});
  CHECK(z.levels.units == "hPa");
  CHECK(z.members == std::vector{1, 7});
  CHECK(field(z, {1, 1, 1}) == Values{15});
  CHECK(field(z, {2, 0, 0}) == Values{0});
}

TEST_CASE("dates as text beside a lead axis are starts") {
  const Scratch scratch;
  const Variable z =
      named(open_point(scratch, "time = 2; step = 2;",
                       "string time(time); int step(step); step:units = \"hours\"; "
                       "float z(time, step, lat, lon); :_Format = \"netCDF-4\";",
                       R"(time = "2020-01-01 00:00:00", "2020-01-05 00:00:00"; step = 6, 24;)"),
            "z");
  CHECK(z.times.at(3) == TimeStep{DateTime{2020, 1, 6}, DateTime{2020, 1, 5}, hours(24)});
}

TEST_CASE("one forecast reads alike in each of its layouts") {
  const Scratch scratch;
  const TimeStep expected{DateTime{2020, 1, 2, 6}, DateTime{2020, 1, 1, 6}, hours(24)};
  const auto step_of = [&](const std::string& dimension, const std::string& variables,
                           const std::string& data) {
    return named(open_point(scratch, dimension + " = 1;", variables + "float t(" + dimension + ", lat, lon);",
                            data),
                 "t")
        .times[0];
  };
  const std::string epoch = ":units = \"hours since 2020-01-01\";";
  const std::string step = "double step(step); step:units = \"days\";";
  CHECK(step_of("step", "double time; time" + epoch + step, "time = 6; step = 1;") == expected);
  CHECK(step_of("step", "double time; time" + epoch + step + "double valid_time(step); valid_time" + epoch,
                "time = 6; step = 1; valid_time = 30;") == expected);
  CHECK(step_of("time", time_in_hours + "double forecast_reference_time; forecast_reference_time" + epoch,
                "time = 30; forecast_reference_time = 6;") == expected);
  CHECK(step_of("time", time_in_hours + "int forecast_period(time); forecast_period:units = \"hours\";",
                "time = 30; forecast_period = 24;") == expected);
  CHECK(step_of("time", time_in_hours + ":init_time = \"2020-01-01T06:00\";", "time = 30;") == expected);
}

TEST_CASE("grib_to_netcdf's date, time and step make starts and leads, and a wave period does not") {
  const Scratch scratch;
  const Variable t = named(open_point(scratch, "date = 1; time = 2; step = 1; period = 1;",
                                      "int date(date); date:units = \"days since 1900-01-01 00:00:0.0\"; int "
                                      "time(time); time:units = \"hours since 0000-00-00 00:00:00.0\";"
                                      "int step(step); step:units = \"hours\"; int period(period); "
                                      "period:units = \"s\"; float t(date, time, step, period, lat, lon);",
                                      "date = 1; time = 0, 12; step = 6; period = 9;"),
                           "t");
  CHECK(t.times.at(1) == TimeStep{DateTime{1900, 1, 2, 18}, DateTime{1900, 1, 2, 12}, hours(6)});
  CHECK(t.levels.name == "period");
}

TEST_CASE("a file per start gets its start from its time axis when asked") {
  const Scratch scratch;
  const auto file = [&](const char* name, const std::string& epoch, const std::string& times) {
    return point_file(
        scratch, name, "time = 2;",
        "double time(time); time:units = \"hours since " + epoch + "\"; float t(time, lat, lon);",
        "time = " + times + ";");
  };
  const std::vector own_epochs{file("a.nc", "2020-01-01", "24, 48"), file("b.nc", "2020-01-02", "24, 48")};
  CHECK_THAT(refusal(own_epochs),
             Says("b.nc: it has a duplicate time") && Says("2020-01-03T00") && Says("a.nc"));
  const Dataset by_epoch = open_dataset(own_epochs, {.infer_starts = true});
  CHECK(named(by_epoch, "t").times[2] == TimeStep{DateTime{2020, 1, 3}, DateTime{2020, 1, 2}, hours(24)});
  CHECK_THAT(notes_of(by_epoch), Says("the date in its time units"));
  const Dataset by_first = open_dataset(
      {file("a.nc", "2020-01-01", "0, 24"), file("b.nc", "2020-01-01", "24, 48")}, {.infer_starts = true});
  CHECK(named(by_first, "t").times[3] == TimeStep{DateTime{2020, 1, 3}, DateTime{2020, 1, 2}, hours(24)});
}

TEST_CASE("old ERA5 files fill each slice's gaps from the other, and say ERA5T") {
  const Scratch scratch;
  const Dataset dataset = open_point(
      scratch, "time = 2; expver = 2;",
      time_in_hours + "int expver(expver); short t2m(time, expver, lat, lon); t2m:scale_factor = 2.;",
      "time = 0, 1; expver = 1, 5; t2m = 3, _, _, 4;");
  CHECK(field(named(dataset, "t2m"), {0}) == Values{6});
  CHECK(field(named(dataset, "t2m"), {1}) == Values{8});
  CHECK(named(dataset, "t2m").levels.values.empty());
  CHECK_THAT(notes_of(dataset), Says("ERA5T"));
}

TEST_CASE("new ERA5 files have a date axis, a lone member and expver as text") {
  const Scratch scratch;
  const auto with_versions = [&](const std::string& versions) {
    return open_point(scratch, "date = 2;",
                      "int64 date(date); int64 number; string expver(date); float t2m(date, lat, lon);",
                      "date = 20240101, 20240201; number = 0; expver = " + versions + ";");
  };
  const Dataset final = with_versions(R"("0001", "0001")");
  CHECK(named(final, "t2m").times[1].valid == DateTime{2024, 2, 1});
  CHECK(named(final, "t2m").members.empty());
  CHECK(final.is_era5);
  CHECK(final.notes.empty());
  CHECK_THAT(notes_of(with_versions(R"("0001", "0005")")), Says("ERA5T"));
}

TEST_CASE("pressure levels are in hPa, and hybrid ones are not pressures") {
  const Scratch scratch;
  const Dataset dataset =
      open_point(scratch, "plev = 2; lev = 2; level = 2;",
                 "double plev(plev); plev:units = \"Pa\"; double lev(lev); lev:units = \"hPa\"; "
                 "lev:long_name = \"hybrid level at midpoints\"; int level(level);"
                 "float a(plev, lat, lon); float b(lev, lat, lon); float c(level, lat, lon);",
                 "plev = 92500.00000001, 70; lev = 500, 850; level = 136, 137;");
  CHECK(named(dataset, "a").levels.values == Values{925, 0.7});
  CHECK(named(dataset, "b").levels.units == "model level");
  CHECK(named(dataset, "c").levels.units.empty());
}

TEST_CASE("a climatology has days, hours or seasons for times") {
  const Scratch scratch;
  const Dataset dataset = open_point(
      scratch, "hour = 2; dayofyear = 2; season = 4;",
      "int hour(hour); int dayofyear(dayofyear); string season(season); float a(hour, dayofyear, lat, lon); "
      "float b(season, lat, lon);",
      R"(hour = 0, 12; dayofyear = 1, 2; season = "DJF", "JJA", "MAM", "SON"; a = 1, 2, 3, 4; b = 1, 2, 3, 4;)");
  CHECK(named(dataset, "a").times[1] == TimeStep{.day_of_year = 1, .hour = 12});
  CHECK(field(named(dataset, "a"), {1}) == Values{3});
  CHECK(named(dataset, "b").times[1] == TimeStep{.season = 1});
  CHECK(field(named(dataset, "b"), {1}) == Values{3});
}

TEST_CASE("files join by time, level and variable, each with its own packing") {
  const Scratch scratch;
  const auto part = [&](const std::string& name, int hour, const std::string& level,
                        const std::string& scale) {
    return one_time(
        scratch, "d/" + name, hour,
        "double level; level:units = \"hPa\"; short t(time, lat, lon); t:scale_factor = " + scale + ";",
        "level = " + level + "; t = 10;");
  };
  part("a.nc", 6, "850", "2.");
  part("b.nc", 0, "850", "3.");
  part("c", 0, "500", "4.");
  one_time(scratch, "d/e.nc", 0, "float t(time, lat, lon); float u(time, lat, lon);", "t = 1; u = 2;");
  scratch.write("d/notes.txt", "GRIB files are elsewhere");
  const Dataset dataset = open_dataset({scratch / "d"});
  const Variable t = named(dataset, "t");
  CHECK(t.levels.values == Values{500, 850});
  CHECK(field(t, {0, 0}) == Values{40});
  CHECK(field(t, {0, 1}) == Values{30});
  CHECK(field(t, {1, 1}) == Values{20});
  CHECK(t.quantum == 4);
  CHECK(field(t, {1, 0}) == Values{missing});
  CHECK_FALSE(t.holds({1, 0}));
  CHECK_THAT(notes_of(dataset), Says("t lacks 1 field"));
  CHECK(field(named(dataset, "t_surface")) == Values{1});
  CHECK(named(dataset, "u").grid == t.grid);
  CHECK(open_dataset({scratch / "d/[ab].nc"}).files.size() == 2);
}

TEST_CASE("files join by member, and without times by their numbered names") {
  const Scratch scratch;
  const std::string variables = "int number; float t(time, lat, lon);";
  const Variable members =
      named(open_dataset({one_time(scratch, "a.nc", 0, variables, "number = 4; t = 1;"),
                          one_time(scratch, "b.nc", 0, variables, "number = 2; t = 2;")}),
            "t");
  CHECK(members.members == std::vector{2, 4});
  CHECK(field(members, {0, 0, 1}) == Values{1});
  point_file(scratch, "out10.nc", "time = 1;", "float t(time, lat, lon);", "t = 10;");
  point_file(scratch, "out9.nc", "time = 1;", "float t(time, lat, lon);", "t = 9;");
  CHECK(field(named(open_dataset({scratch / "out*.nc"}), "t"), {1}) == Values{10});
}

TEST_CASE("what ncecat stacks are members beside a time axis, and times without one") {
  const Scratch scratch;
  CHECK(named(open_point(scratch, "record = 2; time = 1;", "float t(record, time, lat, lon);", ""), "t")
            .members.size() == 2);
  CHECK(named(open_point(scratch, "record = 2;", "float t(record, lat, lon);", ""), "t").times.size() == 2);
}

TEST_CASE("files that don't belong together are refused") {
  const Scratch scratch;
  const std::string kelvin = one_time(scratch, "k.nc", 0, "float t(time, lat, lon); t:units = \"K\";", "");
  const std::string celsius =
      one_time(scratch, "c.nc", 6, "float t(time, lat, lon); t:units = \"degC\";", "");
  CHECK_THAT(refusal({kelvin, celsius}), Says("c.nc: t has another unit") && Says("k.nc"));
  const std::string moved = scratch.netcdf(
      "m.nc",
      cdl("lat = 1; lon = 1; time = 1;",
          time_in_hours + "double lat(lat); double lon(lon); float t(time, lat, lon); t:units = \"K\";",
          "time = 6; lat = 1; lon = 0;"));
  CHECK_THAT(refusal({kelvin, moved}), Says("another grid") && Says("other latitudes or longitudes"));
  const std::string timeless = point_file(scratch, "f.nc", "", "float t(lat, lon);", "");
  CHECK_THAT(refusal({timeless, point_file(scratch, "g.nc", "", "float t(lat, lon);", "")}),
             Says("no time to tell them apart"));
}

TEST_CASE("bad times are refused") {
  const Scratch scratch;
  const auto with = [&](const std::string& attributes, const std::string& times) {
    return refusal(
        {point_file(scratch, "x.nc", "time = 2;", "double time(time); float t(time, lat, lon);" + attributes,
                    "time = " + times + ";")});
  };
  const std::string units = "time:units = \"hours since 2020-01-01\";";
  CHECK_THAT(with(units, "6, 6"), Says("x.nc: it has a duplicate time: 2020-01-01T06:00:00Z"));
  CHECK_THAT(with(units, "6, _"), Says("step 2 is missing"));
  CHECK_THAT(with(units + "time:calendar = \"martian\";", "0, 6"), Says("'martian' is not a CF calendar"));
  CHECK_THAT(with("time:units = \"hours since Tuesday\";", "0, 6"), Says("hours since Tuesday"));
  CHECK(with("time:units = \"s\";", "0.1, 0.2") == "accepted");
}
