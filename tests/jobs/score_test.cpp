#include "ensign/score.hpp"
#include "compute/gpu.hpp"
#include "jobs/field_file.hpp"
#include "mpi/launch.hpp"

namespace {

const std::string score_f = "score --forecast f.nc --truth t.nc ";

struct WithTruth : Scratch {
  WithTruth() {
    FieldFile().write(*this / "t.nc");
    FieldFile{.starts = {}, .variables = {{.value = [](const FieldPoint&) { return 55000; }}}}.write(*this /
                                                                                                     "c.nc");
  }
};

TEST_CASE_METHOD(WithTruth, "scores are matched by valid time and weighted by area") {
  // The error is the lead time in hours, in the rows from 30N, whose edge lies at 22.5N.
  forecast_file([](const FieldPoint& at) { return at.latitude >= 30 ? at.lead : 0; }).write(*this / "f.nc");
  const auto result = run_json(*this, score_f + "--regions global,nh,tropics");
  const double share = (1 - sin_degrees(22.5)) / 2;
  const auto global =
      row_with(result["scores"], {{"region", "global"}, {"lead_hours", 48}, {"level", 500}, {"starts", 4}});
  CHECK(number(global["rmse"]) == Approx(48 * std::sqrt(share)));
  CHECK(number(global["bias"]) == Approx(48 * share));
  CHECK(global["acc"].is_null());
  CHECK(number(row_with(result["scores"], {{"region", "nh"}, {"lead_hours", 24}})["mae"]) == Approx(24));
  CHECK(number(row_with(result["scores"], {{"region", "tropics"}, {"lead_hours", 24}})["rmse"]) == 0);
  CHECK(result["truth"] == "t.nc");

  double north = 0;
  double all = 0;
  for (const double latitude : FieldFile().latitudes) {
    all += sin_degrees(90 - latitude);
    north += latitude >= 30 ? sin_degrees(90 - latitude) : 0;
  }
  const auto wmo = run_json(*this, score_f + "--convention wmo --lead-hours 24");
  CHECK(number(row_with(wmo["scores"], {{"variable", "z"}})["bias"]) ==
        Approx(24 * north / all).epsilon(1e-9));
}

TEST_CASE_METHOD(WithTruth, "a wave out of phase has the cosine for its ACC, as has persistence") {
  forecast_file([](FieldPoint at) {
    const double right = weather(at);
    at.longitude += 10;
    return 500 * (weather(at) - right);
  }).write(*this / "f.nc");
  const auto result = run_json(*this, score_f + "--climatology c.nc --lead-hours 48");
  const auto forecast = row_with(result["scores"], {{"variable", "z"}});
  CHECK(number(forecast["acc"]) == Approx(sin_degrees(90 - 20)));
  CHECK(number(forecast["activity"]) == Approx(number(forecast["truth_activity"])));
  CHECK(number(row_with(result["baselines"], {{"baseline", "persistence"}})["acc"]) ==
        Approx(sin_degrees(90 - 1.3 * 48)));
  CHECK(number(row_with(result["baselines"], {{"baseline", "climatology"}})["rmse"]) ==
        Approx(500 / std::sqrt(3)).epsilon(0.01));
}

TEST_CASE_METHOD(WithTruth, "valid times that the truth lacks are counted, and no overlap is refused") {
  FieldFile forecast = forecast_file();
  forecast.starts = {192, 216, 240};
  forecast.write(*this / "f.nc");
  const auto result = run_json(*this, score_f);
  CHECK(result["missing_valid_times"] == 2);
  CHECK(row_with(result["scores"], {{"lead_hours", 48}})["starts"] == 1);
  CHECK_THAT(shell("ensign " + score_f).out, Says("missing at 2 valid times"));
  forecast.starts = {2400};
  forecast.write(*this / "f.nc");
  CHECK_THAT(refusal(*this, score_f),
             Says("f.nc: it has no overlap in time with the truth t.nc") && Says("2025-12-11"));
}

TEST_CASE_METHOD(WithTruth, "a forecast with holes never scores silently") {
  const auto with_hole = [&](double value, const std::function<bool(const FieldPoint&)>& when) {
    forecast_file([=](const FieldPoint& at) {
      return at.latitude == 45 && at.longitude == 30 && when(at) ? value : 10;
    }).write(*this / "f.nc");
  };
  with_hole(NAN, [](const FieldPoint& at) { return at.start == 24 && at.lead == 48; });
  CHECK_THAT(refusal(*this, score_f),
             Says("z 500 hPa at 48 h from 2025-12-02T00:00:00Z has 1 missing value"));
  CHECK_THAT(refusal(*this, score_f + "--regrid 30"), Says("has 1 missing value"));
  CHECK_THAT(run_json(*this, score_f + "--allow-missing")["notes"].dump(), Says("missing values that vary"));

  with_hole(NAN, [](const FieldPoint&) { return true; });
  const auto masked = run_json(*this, score_f);
  CHECK(number(masked["scores"][0]["rmse"]) == Approx(10));
  CHECK_THAT(masked["notes"].dump(), Says("fixed mask"));

  with_hole(INFINITY, [](const FieldPoint&) { return true; });
  CHECK_THAT(refusal(*this, score_f + "--allow-missing --regions sh"), Says("holds Inf"));
  forecast_file([](const FieldPoint&) { return NAN; }).write(*this / "f.nc");
  CHECK_THAT(refusal(*this, score_f), Says("312 missing values"));
}

TEST_CASE_METHOD(WithTruth, "masks weight a region, and an empty region is refused") {
  forecast_file([](const FieldPoint& at) { return at.longitude < 180 ? 10 : 40; }).write(*this / "f.nc");
  const FileVariable land{"lsm", "1", [](const FieldPoint& at) { return at.longitude < 180 ? 1 : 0.5; }};
  FieldFile{.starts = {}, .levels = {}, .variables = {land}}.write(*this / "mask.nc");
  const auto result =
      run_json(*this, score_f + "mask.nc --lead-hours 24 --regions all,mine=mask.nc,west=0:45:-90:-15");
  CHECK(result["scores"].size() == 18);
  for (const char* region : {"mine", "global_land", "tropics_land"}) {
    CHECK(number(row_with(result["scores"], {{"region", region}})["bias"]) == Approx((10 + 0.5 * 40) / 1.5));
  }
  CHECK(number(row_with(result["scores"], {{"region", "west"}})["bias"]) == Approx(40));
  CHECK_THAT(refusal(*this, score_f + "--regions dot=1:2:1:2"), Says("the region dot is empty"));
  CHECK_THAT(refusal(*this, score_f + "--regions global_land"), Says("needs a land_sea_mask"));
  CHECK_THAT(refusal(*this, score_f + "--regions bad=t.nc"), Says("the mask z holds"));
}

TEST_CASE_METHOD(WithTruth, "the wind's components are also scored as a vector") {
  const auto constant = [](double value) { return [value](const FieldPoint&) { return value; }; };
  FieldFile{.variables = {{"u", "m s**-1", constant(1)}, {"v", "m s**-1", constant(1)}}}.write(*this /
                                                                                               "t.nc");
  FieldFile{
      .starts = {0}, .leads = {24}, .variables = {{"ua", "m/s", constant(4)}, {"va", "m/s", constant(-3)}}}
      .write(*this / "f.nc");
  CHECK(number(row_with(run_json(*this, score_f)["scores"], {{"variable", "wind_vector"}})["rmse"]) ==
        Approx(5));
}

TEST_CASE_METHOD(WithTruth, "an ensemble gets CRPS, spread and ranks") {
  FieldFile ensemble = forecast_file([](const FieldPoint& at) {
    return at.member == 1 ? -1 : at.member == 2 ? 0 : at.member == 3 ? 4 : 99;
  });
  ensemble.members = {1, 2, 3, 4};
  ensemble.write(*this / "f.nc");
  const auto row = run_json(*this, score_f + "--members 1-3")["scores"][0];
  CHECK(number(row["crps"]) == Approx(5.0 / 3 - 10.0 / 6).margin(1e-9));
  CHECK(number(row["ensemble_mean_rmse"]) == Approx(1));
  CHECK(number(row["spread_skill"]) == Approx(std::sqrt(7)));
  CHECK(number(row["rank_histogram"][1]) == Approx(0.5));  // member 2 ties with the truth
  CHECK(number(row["rank_histogram"][2]) == Approx(0.5));
  CHECK(number(run_json(*this, score_f + "--members 1,3")["scores"][0]["spread"]) == Approx(std::sqrt(12.5)));
  CHECK_THAT(refusal(*this, score_f + "--members 3-5"), Says("no member 5"));
  CHECK_THAT(refusal(*this, "score --forecast f.nc --truth f.nc"), Says("--truth-member"));
  if (ensign::gpu_count() == 0)
    CHECK_THAT(refusal(*this, score_f + "--device cuda"), Says("GPU") || Says("CUDA"));
}

TEST_CASE_METHOD(WithTruth, "stored sums merge and cut to the scores of the fields") {
  FieldFile forecast = forecast_file([](const FieldPoint& at) { return at.start * at.member + at.latitude; });
  forecast.members = {1, 2};
  forecast.write(*this / "f.nc");
  const std::string whole = score_f + "--climatology c.nc --regions global,nh ";
  run_json(*this, whole + "--period 2025-12-01/2025-12-02 --save-sums a.nc");
  run_json(*this, whole + "--period 2025-12-03/2025-12-31 --save-sums b.nc");
  const auto merged = run_json(*this, "score --sums b.nc a.nc --convention wbx");
  const auto direct = run_json(*this, whole + "--convention wbx");
  CHECK(merged["scores"] == direct["scores"]);
  CHECK(merged["baselines"] == direct["baselines"]);
  CHECK(run_json(*this, "score --sums a.nc --regions nh --lead-hours 48")["scores"].size() == 1);

  CHECK_THAT(refusal(*this, "score --sums a.nc a.nc"), Says("count twice"));
  CHECK_THAT(refusal(*this, "score --sums a.nc --convention wmo"), Says("weighted for wb2"));
  CHECK_THAT(refusal(*this, "score --sums a.nc --regions sh"), Says("no sums for the region sh"));
  CHECK_THAT(refusal(*this, score_f + "--save-sums t.nc"), Says("t.nc"));
  REQUIRE(
      shell("ncdump a.nc | sed 's/format_version = 2/format_version = 3/' | ncgen -4 -o newer.nc").status ==
      0);
  CHECK_THAT(refusal(*this, "score --sums newer.nc"), Says("format version 3"));
  REQUIRE(shell("ncdump a.nc | sed 's/^ starts = 2/ starts = 99/' | ncgen -4 -o damaged.nc").status == 0);
  CHECK_THAT(refusal(*this, "score --sums damaged.nc"), Says("damaged"));
}

TEST_CASE_METHOD(WithTruth, "no digit depends on threads or ranks") {
  forecast_file([](const FieldPoint& at) {
    return std::sin(at.latitude * at.longitude + at.start);
  }).write(*this / "f.nc");
  const std::string command = score_f + "--climatology c.nc --regions all";
  const auto alone = run_json(*this, command + " --threads 1");
  CHECK(run_json(*this, command + " --threads 5") == alone);
  NEEDS_MPI();
  for (const int ranks : {2, 3}) {
    CHECK(nlohmann::json::parse(shell(on_ranks(ranks) + "ensign " + command + " --json -").out) == alone);
  }
  forecast_file([](const FieldPoint& at) { return at.start == 48 ? INFINITY : 0; }).write(*this / "f.nc");
  const Ran failed = shell(on_ranks(3) + "ensign " + command);
  CHECK(failed.status == 2);
  CHECK_THAT(failed.err, Says("holds Inf"));
}

TEST_CASE("one side's mask does not bleed into a regridded score") {
  const Scratch scratch;
  const bool truth_is_masked = GENERATE(true, false);
  const auto with_land = [&](FieldFile file, bool masked, double error) {
    file.variables[0].value = [=](const FieldPoint& at) {
      const bool is_land = at.latitude > 10 && at.longitude > 40 && at.longitude < 110;
      return !is_land ? FileVariable().value(at) + error : masked ? NAN : 50000;
    };
    return file;
  };
  with_land({}, truth_is_masked, 0).write(scratch / "t.nc");
  with_land(forecast_file(), !truth_is_masked, 10).write(scratch / "f.nc");
  const auto result = run_json(scratch, score_f + "--regrid 45");
  CHECK(number(result["scores"][0]["rmse"]) == Approx(10));
  // Six rows by five columns, of 13 by 24.
  CHECK_THAT(result["notes"].dump(),
             Says(truth_is_masked ? "lacks up to 9.62% of its cells at 5 of 5" : "fixed mask"));
}

TEST_CASE_METHOD(WithTruth, "a climatology must cover the regions that are scored") {
  forecast_file().write(*this / "f.nc");
  FieldFile north{
      .starts = {},
      .variables = {{.value = [](const FieldPoint& at) { return at.latitude < 15 ? NAN : 55000; }}}};
  if (GENERATE(false, true)) north.latitudes = evenly(15, 90, 15);
  north.write(*this / "c.nc");
  const std::string command = score_f + "--climatology c.nc ";
  CHECK_THAT(refusal(*this, command), Says("c.nc: it lacks z 500 hPa in 56.5% of a region"));
  CHECK(number(run_json(*this, command + "--regions nh")["scores"][0]["rmse"]) == Approx(10));
  CHECK_THAT(run_json(*this, command + "--allow-missing")["notes"].dump(), Says("left out of every score"));
}

TEST_CASE_METHOD(WithTruth, "sums of another box do not merge, and another truth is noted") {
  forecast_file().write(*this / "f.nc");
  FieldFile().write(*this / "other.nc");
  const std::string later = " --period 2025-12-03/2025-12-31 --save-sums b.nc";
  run_json(*this, score_f + "--regions b=0:60:0:90 --period 2025-12-01/2025-12-02 --save-sums a.nc");
  run_json(*this, score_f + "--regions b=-60:0:0:90" + later);
  CHECK_THAT(refusal(*this, "score --sums a.nc b.nc"), Says("another box for a region"));
  run_json(*this, "score --forecast f.nc --truth other.nc --regions b=0:60:0:90" + later);
  CHECK_THAT(run_json(*this, "score --sums a.nc b.nc")["notes"].dump(), Says("more than one truth"));
  CHECK_THAT(refusal(*this, "score --sums a.nc --members 1-2"), Says("members cannot be changed"));
}

}  // namespace

TEST_CASE("a truth is not called ERA5 for its file's name") {
  const Scratch scratch;
  FieldFile().write(scratch / "not_era5.nc");
  forecast_file().write(scratch / "f.nc");
  CHECK(run_json(scratch, "score --forecast f.nc --truth not_era5.nc")["truth"] == "not_era5.nc");
}

TEST_CASE("setting one option of the set-up keeps the regions and the convention of stored sums") {
  const Scratch scratch;
  FieldFile().write(scratch / "t.nc");
  forecast_file().write(scratch / "f.nc");
  const auto stored = run_json(
      scratch, "score --forecast f.nc --truth t.nc --regions global,nh --convention wbx --save-sums s.nc");
  const auto again =
      nlohmann::json::parse(ensign::score({.forecast = {scratch / "s.nc"}, .setup = {.variables = {"z"}}})
                                .render(ensign::Format::json));
  CHECK(again["convention"] == "wbx");
  CHECK(again["scores"] == stored["scores"]);
}
