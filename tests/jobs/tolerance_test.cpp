#include "jobs/ensemble.hpp"

namespace {

/// One cell, with two levels at two times.
std::string column_run(const Scratch& scratch, const std::string& name, const std::string& values) {
  return scratch.netcdf(name, R"(netcdf run {
    dimensions: time = 2; lev = 2; lat = 1; lon = 1;
    variables:
      double time(time); time:units = "hours since 2000-01-01";
      double lev(lev); lev:units = "hPa";
      double lat(lat); lat:units = "degrees_north";
      double lon(lon); lon:units = "degrees_east";
      double t(time, lev, lat, lon);
    data: time = 1, 2; lev = 500, 850; lat = 0; lon = 0; t = )" +
                                  values + "; }");
}

}  // namespace

TEST_CASE("the tolerance is five times the largest distance over levels, members and earlier times") {
  const Scratch scratch;
  const auto unperturbed = column_run(scratch, "0.nc", "1, 9, 1, 9");
  // The largest distance is 0.02 / (1 + 1) at the first time, and less at the second: a tolerance of 0.05.
  ensign::summarize({.runs = {column_run(scratch, "1.nc", "1.02, 9, 1.001, 9"),
                              column_run(scratch, "2.nc", "1, 9.01, 1, 9.002")},
                     .output = scratch / "reference.nc",
                     .unperturbed = unperturbed});
  const auto finding = [&](const std::string& values) {
    return json_of(ensign::test({.reference = scratch / "reference.nc",
                                 .runs = {column_run(scratch, "run.nc", values)},
                                 .rule = {.rule = "tolerance"}}))["finding"];
  };
  CHECK(finding("1, 9, 1, 9") == "identical");
  CHECK(finding("1.099, 9, 1, 9.49") == "consistent");
  CHECK(finding("1.101, 9, 1, 9") == "inconsistent");
  CHECK(finding("1, 9, 1, 8.49") == "inconsistent");
  CHECK(finding("1, NaN, 1, 9") == "inconsistent");
}

TEST_CASE("the tolerance rule needs an unperturbed run in the reference") {
  ToyEnsemble toy({}, {}, 3);
  CHECK_THROWS_WITH(toy.test(toy.runs({}, 1), {.rule = {.rule = "tolerance"}}), Says("no unperturbed run"));
}
