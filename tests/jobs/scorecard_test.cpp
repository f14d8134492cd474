#include "jobs/field_file.hpp"
#include "mpi/launch.hpp"

namespace {

const std::string card_of_files =
    "scorecard --control control.nc --candidate candidate.nc --truth t.nc --climatology c.nc ";

// Twelve starts in each season, on a small grid.
struct FourSeasons : Scratch {
  FourSeasons() {
    FieldFile truth = coarse({.starts = evenly(0, 300 * 24, 24)});
    truth.write(*this / "t.nc");
    coarse({.starts = {}, .variables = {{.value = [](const FieldPoint&) { return 55000; }}}})
        .write(*this / "c.nc");
    write_forecasts("control.nc", [](const FieldPoint&) { return 1; });
  }

  static FieldFile coarse(FieldFile file) {
    file.latitudes = evenly(-60, 60, 60);
    file.longitudes = evenly(0, 300, 60);
    file.variables[0].name = "x<script>";
    return file;
  }

  void write_forecasts(const std::string& name,
                       const std::function<double(const FieldPoint&)>& factor) const {
    FieldFile file = coarse(forecast_file([=](const FieldPoint& at) {
      return factor(at) * at.lead * (2 + std::sin(at.start + at.longitude));
    }));
    file.starts.clear();
    for (const double first_day : {0, 95, 190, 280}) {
      for (const double day : evenly(first_day, first_day + 11, 1)) file.starts.push_back(24 * day);
    }
    file.write(*this / name);
  }
};

TEST_CASE_METHOD(FourSeasons, "the scorecard passes, fails or cannot judge, with its exit status") {
  write_forecasts("candidate.nc", [](const FieldPoint& at) { return 1 + 0.001 * std::sin(7 * at.start); });
  const auto passed =
      run_json(*this, card_of_files + "--require all --html card.html --csv card.csv --junit card.xml");
  CHECK(passed["finding"] == "consistent");
  CHECK(passed["periods"] == nlohmann::json{"DJF", "MAM", "JJA", "SON"});
  CHECK_THAT(read("card.html"), Says("&lt;script&gt;") && !Says("<script>"));
  CHECK_THAT(read("card.csv"), Says("SON,x<script>,500,48,global,acc,12,"));

  const auto is_summer = [](const FieldPoint& at) { return at.start >= 190 * 24 && at.start < 280 * 24; };
  write_forecasts("candidate.nc",
                  [&](const FieldPoint& at) { return is_summer(at) && at.lead == 48 ? 1.03 : 1; });
  const auto failed = run_json(*this, card_of_files, 1);
  const auto cell = row_with(failed["cells"], {{"standing", "beyond"}, {"headline", true}});
  CHECK((cell["period"] == "JJA" && cell["lead_hours"] == 48 && cell["metric"] == "rmse"));
  CHECK(number(cell["change"]) == Approx(0.03));
  run_json(*this, card_of_files + "--rmse-margin 0.05");
  run_json(*this, card_of_files + "--headline 'rmse:*:500:24'", 1);
  run_json(*this, card_of_files + "--margin '*:*:500:48=0.05'");

  write_forecasts("candidate.nc", [](const FieldPoint& at) { return 1 + 0.1 * std::sin(7 * at.start); });
  const auto undecided = run_json(*this, card_of_files, 2);
  CHECK(undecided["finding"] == "inconclusive");
  CHECK(number(undecided["starts_needed"]) > 12);
}

TEST_CASE_METHOD(FourSeasons, "a scorecard from stored sums is that from the fields") {
  write_forecasts("candidate.nc", [](const FieldPoint& at) { return 1 + 0.001 * std::sin(7 * at.start); });
  for (const std::string name : {"control", "candidate"}) {
    run_json(
        *this,
        fmt::format("score --truth t.nc --climatology c.nc --forecast {0}.nc --save-sums {0}.sums", name));
  }
  const auto cells = run_json(*this, card_of_files)["cells"];
  CHECK(run_json(*this, "scorecard --control control.sums --candidate candidate.sums")["cells"] == cells);
  CHECK(run_json(*this,
                 "scorecard --control control.sums --candidate candidate.nc --truth t.nc --climatology c.nc")
            ["cells"] == cells);
  CHECK_THAT(
      refusal(
          *this,
          "scorecard --control control.sums --candidate candidate.nc --truth control.nc --climatology c.nc"),
      Says("cannot be compared"));
}

TEST_CASE_METHOD(FourSeasons, "a candidate that writes NaN has failed, and a control that does is an error") {
  write_forecasts("candidate.nc", [](const FieldPoint& at) { return at.latitude == 60 ? NAN : 0.5; });
  CHECK_THAT(run_json(*this, card_of_files, 1)["summary"], Says("missing values are not the control's"));
  write_forecasts("candidate.nc", [](const FieldPoint& at) { return at.start == 48 ? NAN : 1; });
  CHECK_THAT(run_json(*this, card_of_files, 1)["summary"], Says("blew up"));
  CHECK_THAT(refusal(*this, "scorecard --control candidate.nc --candidate control.nc --truth t.nc"),
             Says("NaN"));
  CHECK_THAT(refusal(*this, "scorecard --control control.nc --candidate absent.nc --truth t.nc"),
             Says("absent.nc"));
  NEEDS_MPI();
  CHECK(shell(on_ranks(2) + "ensign " + card_of_files).status == 1);
}

TEST_CASE("a hole in a lone forecast fails against a control without it, also where regridding hides it") {
  const Scratch scratch;
  const bool coast = GENERATE(false, true);
  const std::string regrid = GENERATE("", " --regrid 45");
  const auto write = [&](const std::string& name, FieldFile file, double error, bool hole) {
    file.variables[0].value = [=](const FieldPoint& at) {
      const bool gap =
          (coast && std::abs(at.longitude - 180) < 50) || (hole && at.latitude == 30 && at.longitude == 30);
      return gap ? NAN : FileVariable().value(at) + error;
    };
    file.write(scratch / name);
  };
  const FieldFile lone{.starts = {0}, .leads = {24}};
  FieldFile truth;
  if (GENERATE(false, true)) truth.longitudes = evenly(0, 315, 45);
  write("t.nc", truth, 0, false);
  write("control.nc", lone, 10, false);
  write("holed.nc", lone, 10, true);
  const std::string card = "scorecard --truth t.nc --candidate holed.nc" + regrid + " --control ";
  CHECK_THAT(run_json(scratch, card + "control.nc", 1)["summary"],
             Says("missing values are not the control's"));
  CHECK_THAT(run_json(scratch, card + "holed.nc", 2)["summary"], Says("fewer than 10 never pass"));
}

TEST_CASE("a candidate may be neither a cut of the control's domain nor its own truth") {
  const Scratch scratch;
  FieldFile().write(scratch / "t.nc");
  FieldFile forecast = forecast_file();
  forecast.write(scratch / "control.nc");
  forecast.write(scratch / "own.nc");
  forecast.longitudes.pop_back();
  forecast.write(scratch / "cut.nc");
  CHECK_THAT(refusal(scratch, "scorecard --control control.nc --candidate cut.nc --truth t.nc"),
             Says("covers 0.958 times"));
  CHECK_THAT(refusal(scratch, "scorecard --control control.nc --candidate own.nc --truth ./own.nc"),
             Says("scored against itself"));
}

}  // namespace
