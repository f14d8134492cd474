#include <cmath>

#include "jobs/ensemble.hpp"

namespace {

nlohmann::json test_mpas(const std::string& reference, const std::string& runs, ensign::TestOptions options) {
  options.reference = real_data("mpas/" + reference);
  options.runs = {real_data("mpas/" + runs)};
  return json_of(ensign::test(options));
}

}  // namespace

TEST_CASE("the classic rule fails the triples that PyCECT fails") {
  NEEDS_REAL_DATA();
  const ensign::TestOptions options{.rule = {.rule = "classic"}, .subsets = "all"};
  const auto bug = test_mpas("bug_reference.nc", "bug_runs.nc", options);
  CHECK(bug["pcs"] == 26);
  CHECK(bug["subsets"]["failed"] == 4060);
  const auto fixed = test_mpas("bug_reference.nc", "bug_fixed_runs.nc", options);
  CHECK(fixed["subsets"]["total"] == 4060);
  CHECK(fixed["subsets"]["failed"] == 9);
  CHECK(fixed["verdict"] == "pass");
}

TEST_CASE("the real bug is traced to ke, and a wrong output time is suggested only where it is one") {
  NEEDS_REAL_DATA();
  const auto bug = test_mpas("bug_reference.nc", "bug_runs.nc", {});
  CHECK(bug["variables"][0]["name"] == "ke");
  CHECK(std::abs(bug["variables"][0]["shift_sigma"].get<double>()) == Approx(24).margin(1));
  CHECK_THAT(bug["hints"].dump(), !Says("output time"));
  CHECK_THAT(test_mpas("slices/step_12.nc", "changes/core_count.nc", {})["hints"].dump(),
             Says("output time"));
}

TEST_CASE("harmless changes pass") {
  NEEDS_REAL_DATA();
  for (const std::string change :
       {"gnu_compiler", "core_count", "opt_level", "single_precision", "new_machine_no_fma"}) {
    CAPTURE(change);
    CHECK(test_mpas("reference_430.nc", "changes/" + change + ".nc", {.subsets = "40"})["verdict"] == "pass");
  }
}
