#include <filesystem>
#include <nlohmann/json.hpp>

#include "io/grib/grib_file.hpp"
#include "io/reading.hpp"

TEST_CASE("inspect gives unpacked ranges, and what it leaves out") {
  const Scratch scratch;
  scratch.netcdf(
      "x.nc",
      cdl("time = 2; x = 2;",
          "double time(time); time:units = \"days since 2020-01-01\"; int step(time); short t(time, x);"
          "t:units = \"K\"; t:scale_factor = 0.5; t:add_offset = 200.; float none(time, x);",
          "time = 0, 1; t = 2, _, -4, 9;"));
  const auto json = nlohmann::json::parse(scratch.shell("ensign inspect x.nc --json -").out);
  const auto& t = json.at("variables").at(0);
  CHECK(t.at("name") == "t");
  CHECK(t.at("units") == "K");
  CHECK(t.at("min") == 198);
  CHECK(t.at("max") == 204.5);
  CHECK(t.at("missing") == 1);
  CHECK(json.at("variables").at(1).at("min").is_null());
  CHECK_THAT(scratch.shell("ensign inspect x.nc").out,
             Says("equal weights") && Says("2 times: 2020-01-01") && Says("step: an integer"));

  scratch.write("page.nc", "<html>");
  const Scratch::Ran refused = scratch.shell("ensign inspect page.nc");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Says("page.nc") && Says("HTML"));
}

TEST_CASE("the ranges of real files are those of netCDF4-python and ecCodes") {
  NEEDS_REAL_DATA();
  const Scratch scratch;
  SKIP_UNLESS(
      ensign::reads_grib() && scratch.shell("python3 -c 'import netCDF4' && command -v grib_get").status == 0,
      "no ecCodes or netCDF4-python");
  const Scratch::Ran peer =
      scratch.shell("python3 '" PROJECT_DIRECTORY
                    "/tests/io"
                    "/peer_ranges.py' '" +
                    real_data("formats") + "'/* '" + real_data("era5/eda_zt.grib") + "'");
  REQUIRE(peer.err.empty());
  const auto expected = nlohmann::json::parse(peer.out);
  CHECK(expected.size() > 10);
  for (const auto& file : expected.items()) {
    INFO(file.key());
    const Scratch::Ran ran = scratch.shell("ensign inspect '" + file.key() + "' --json -");
    CHECK(ran.status == (file.key().find("spectral") == std::string::npos ? 0 : 2));
    for (const auto& variable : nlohmann::json::parse(ran.out).value("variables", nlohmann::json::array())) {
      INFO(variable.at("name"));
      const auto range = file.value().at(variable.at("name").get<std::string>()).get<Values>();
      CHECK_THAT((Values{variable.at("min"), variable.at("max")}), Near(range));
    }
  }
}
