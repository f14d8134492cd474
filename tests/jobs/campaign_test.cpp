#include "scoring/campaign.hpp"

#include "io/open.hpp"
#include "jobs/field_file.hpp"
#include "scoring/metrics.hpp"

namespace ensign {
namespace {

TEST_CASE("a campaign blames the forecast for what it lacks, and the set-up for the rest") {
  const Scratch scratch;
  ScoringSetup setup{.truth = {FieldFile().write(scratch / "t.nc")}};
  // The files hold valid times alone.
  const auto run = [&](int day, const std::vector<double>& valid_hours) {
    FieldFile file = forecast_file();
    file.starts = valid_hours;
    file.leads = {};
    return StartedForecast{{2025, 12, day}, {file.write(scratch / (std::to_string(day) + ".nc"))}};
  };
  const Scores scores = score_campaign({run(1, {24, 72}), run(2, {48, 96})}, setup, open_dataset);
  const Series* series = scores.find({"z", 500, std::chrono::hours(72), "global"});
  REQUIRE(series != nullptr);
  CHECK(series->starts.size() == 2);
  CHECK(score_of(*series, Metric::rmse, scores.convention) == Approx(10));

  const auto blamed = [&](const std::vector<StartedForecast>& forecasts) -> std::string {
    try {
      score_campaign(forecasts, setup, open_dataset);
    } catch (const ForecastFault& fault) {
      return std::string("forecast: ") + fault.what();
    } catch (const Error& error) {
      return std::string("set-up: ") + error.what();
    }
    return "nobody";
  };
  CHECK_THAT(blamed({run(1, {24, 72}), run(2, {48})}),
             Says("forecast: ") && Says("lead time of 72 h, only at 24 h"));
  CHECK_THAT(blamed({{{2025, 12, 1}, {scratch.write("cut.nc", "CDF")}}}), Says("forecast: "));
  setup.variables = {"q"};
  CHECK_THAT(blamed({run(1, {24})}), Says("set-up: ") && Says("t.nc"));
}

}  // namespace
}  // namespace ensign
