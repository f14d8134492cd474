#include "core/text.hpp"
#include "data/dataset.hpp"
#include "io/grib/grib_file.hpp"
#include "io/open.hpp"
#include "jobs/field_file.hpp"
#include "system/files.hpp"

namespace {

std::vector<std::vector<std::string>> expected_rows(const std::string& name) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : ensign::split(ensign::trimmed(ensign::read_text(real_data(name))), '\n')) {
    rows.push_back(ensign::split(line, ','));
  }
  rows.erase(rows.begin());
  return rows;
}

FieldFile persistence_of(const std::string& path) {
  const ensign::Variable truth = *ensign::open_dataset({path}).find("vo");
  std::vector<std::vector<double>> days(85, std::vector<double>(truth.grid->cells));
  for (std::size_t day = 0; day < days.size(); ++day) truth.read({.time = 4 * day}, days[day]);
  const auto value = [days](const FieldPoint& at) {
    return days[std::lround(at.start / 24)][std::lround((90 - at.latitude) / 2.5 * 144 + at.longitude / 2.5)];
  };
  return {.starts = evenly(0, 84 * 24, 24),
          .leads = {6, 24, 72, 120},
          .levels = {850},
          .latitudes = evenly(-90, 90, 2.5),
          .longitudes = evenly(0, 357.5, 2.5),
          .variables = {{"vo", "s-1", value}}};
}

TEST_CASE("persistence of ERA5 gets WeatherBench 2's scores") {
  NEEDS_REAL_DATA();
  const Scratch scratch;
  const std::string truth = real_data("era5/vo850_djf.zarr");
  persistence_of(truth).write(scratch / "f.nc");
  const auto result = run_json(scratch, "score --forecast f.nc --regions global,nh,tropics,europe --truth " +
                                            truth + " --climatology " + real_data("era5/vo850_djf_mean.nc"));
  CHECK(result["truth"] == "ERA5");
  CHECK_THAT(result["notes"].dump(), Says("ERA5T"));
  const auto rows = expected_rows("era5/expected_persistence.csv");
  REQUIRE(rows.size() == 16);
  for (const auto& expected : rows) {
    nlohmann::json key{{"lead_hours", std::stoi(expected[1])}, {"region", expected[2]}, {"starts", 85}};
    const auto forecast = row_with(result["scores"], key);
    key["baseline"] = "persistence";
    for (const auto& row : {forecast, row_with(result["baselines"], key)}) {
      const double tolerance = 1e-6 * std::stod(expected[4]);
      CHECK(std::abs(number(row["rmse"]) - std::stod(expected[4])) < tolerance);
      CHECK(std::abs(number(row["bias"]) - std::stod(expected[5])) < tolerance);
      CHECK(std::abs(number(row["mae"]) - std::stod(expected[6])) < tolerance);
      CHECK(std::abs(number(row["acc"]) - std::stod(expected[7])) < 1e-6);
    }
  }
}

TEST_CASE("ERA5's ensemble gets WeatherBench 2's scores") {
  NEEDS_REAL_DATA();
  SKIP_UNLESS(ensign::reads_grib(), "built without ecCodes");
  const std::string file = real_data("era5/eda_zt.grib");
  const auto result =
      run_json(Scratch(), "score --members 1-9 --truth-member 0 --forecast " + file + " --truth " + file);
  const auto rows = expected_rows("era5/expected_ensemble.csv");
  REQUIRE(rows.size() == 4);
  for (const auto& expected : rows) {
    const auto row =
        row_with(result["scores"], {{"variable", expected[0]}, {"level", std::stoi(expected[1])}});
    CHECK(number(row["crps"]) == Approx(std::stod(expected[2])).epsilon(1e-6));
    CHECK(number(row["ensemble_mean_rmse"]) == Approx(std::stod(expected[3])).epsilon(1e-6));
    CHECK(number(row["spread"]) == Approx(std::stod(expected[4])).epsilon(1e-6));
  }
}

}  // namespace
