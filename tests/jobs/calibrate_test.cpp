#include "ensign/calibrate.hpp"

#include "jobs/ensemble_file.hpp"
#include "report/content.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;

TEST_CASE("calibrate warns of a saturated spread, and of a field that is always zero") {
  const Scratch scratch;
  const auto growing = [](double value, const EnsembleFile::Place& at) {
    return at.variable == "V" ? 0 : at.time == 0 ? 1 + 1e-6 * value : value;
  };
  (void)EnsembleFile{.members = 20, .change = growing, .variables = {"T", "U", "V"}}.write(scratch /
                                                                                           "members.nc");
  const auto ran = scratch.shell(
      "ensign summarize members.nc --features means --time all -o reference.nc >/dev/null && ensign "
      "calibrate reference.nc --draws 5 --json -");
  const Json json = Json::parse(ran.out);
  CHECK(json["references"][0]["normality"][0]["saturated"] == false);
  CHECK(json["references"][0]["normality"][1]["saturated"] == true);
  CHECK_THAT(json["advice"].dump(), Says("has saturated") && Says("Zero throughout: V."));
}

TEST_CASE("calibrate measures both rules, and finds the time from which features are normal") {
  const Scratch scratch;
  // At first a threshold tips in one cell of every other member.
  const auto settling = [](double value, const EnsembleFile::Place& at) {
    return at.time == 0 && at.member % 2 == 0 && at.cell == 20 ? value + 300 : value;
  };
  (void)EnsembleFile{.members = 40, .change = settling, .variables = {"T", "PS", "U", "V"}}.write(
      scratch / "members.nc");
  REQUIRE(scratch.shell("ensign summarize members.nc --features means --time all -o reference.nc").status ==
          0);
  const auto ran =
      scratch.shell("ensign calibrate reference.nc --draws 200 --alpha 0.1 --members 20 --json -");
  REQUIRE(ran.status == 0);
  const Json json = Json::parse(ran.out);
  const Json& found = json["references"][0];
  CHECK(found["false_alarms"]["exact"]["low"] < 0.1);
  CHECK(found["false_alarms"]["exact"]["high"] > 0.1);
  CHECK(found["false_alarms"]["classic"]["draws"] == 200);
  CHECK(found["normality"][0]["non_normal_share"] == 1);
  CHECK_THAT(json["advice"][0].get<std::string>(), Says("T12:00:00Z is the first"));

  CHECK_THAT(scratch.shell("ensign calibrate reference.nc --draws 5 --members 7 --alpha 0.1").out,
             Says("not valid here"));
  CHECK_THAT(scratch.shell("ensign calibrate reference.nc --members 38").err, Says("at most 37"));
  CHECK_THAT(scratch.shell("ensign calibrate reference.nc --runs 1").err, Says("could never fail"));
  CHECK(scratch.shell("ensign calibrate reference.nc --draws 0").status == 2);
}

TEST_CASE("calibrate advises step 12 for the MPAS slices") {
  NEEDS_REAL_DATA();
  CalibrateOptions options{.members = 60, .draws = 10};
  for (const std::string step : {"09", "12"})
    options.references.emplace_back(real_data("mpas/slices/step_" + step + ".nc"));
  const Json json = calibrate(options).content().json;
  CHECK(json["references"][0]["normality"][0]["non_normal_share"] == 5.0 / 43);
  CHECK_THAT(json["advice"][0].get<std::string>(), Says("step_12.nc is the first"));
}
