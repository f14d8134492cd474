#include <cmath>

#include "consistency/reference.hpp"
#include "io/netcdf_file.hpp"
#include "jobs/ensemble.hpp"
#include "store/reference_file.hpp"

TEST_CASE("an ensemble that cannot be a reference is refused, and the old file is kept") {
  ToyEnsemble toy({}, {}, 5);
  const auto before = toy.scratch.read("reference.nc");
  const auto summarize = [&](const std::vector<std::string>& runs) {
    ensign::summarize({.runs = runs, .output = toy.reference});
  };
  const auto with = [&](const ToyRun& odd) {
    return std::vector{toy.members[0], toy.members[1], toy.runs(odd, 1)[0]};
  };
  CHECK_THROWS_WITH(summarize(toy.runs({.amplitude = 0})), Says("had no effect"));
  CHECK_THROWS_WITH(summarize(toy.runs({.amplitude = 1e-14, .floats = true})), Says("had no effect"));
  CHECK_THROWS_WITH(summarize(with({.poison = NAN})), Says("NaN"));
  CHECK_THROWS_WITH(summarize(with({.hours = 3})), Says("output time"));
  CHECK_THROWS_WITH(summarize({toy.runs({.without = "V"}, 1)[0], toy.members[0]}), Says("lacks V"));
  CHECK_THROWS_WITH(summarize({toy.members[0]}), Says("1 run"));
  auto with_blown_up = toy.runs({}, 10);
  with_blown_up.push_back(toy.runs({.poison = 1e6}, 1)[0]);
  CHECK_THROWS_WITH(summarize(with_blown_up), Says(with_blown_up.back()) && Says("blown up"));
  CHECK_THROWS(ensign::summarize({.runs = toy.members, .output = toy.members[0]}));
  CHECK_THROWS_WITH(ensign::summarize({.runs = toy.members, .output = with_blown_up[0]}),
                    Says("not a reference"));
  CHECK(toy.scratch.read("reference.nc") == before);
}

TEST_CASE("a reference of a newer format, or another kind of file, is refused") {
  ToyEnsemble toy({}, {}, 5);
  CHECK_THROWS_WITH(ensign::read_reference(toy.members[0]), Says("neither an ensign reference"));
  const auto file = ensign::NetcdfFile::modify(toy.reference);
  file.set("format_version", 3);
  file.close();
  CHECK_THROWS_WITH(ensign::read_reference(toy.reference), Says("Upgrade ensign"));
}

TEST_CASE("a PyCECT summary has its layout, and serves as a reference") {
  const std::string model = GENERATE("cam", "mpas");
  ToyEnsemble toy({.masked = true},
                  {.features = {.exclude = {"mass", "vort"}}, .format = "pycect", .model = model});
  const auto file = ensign::NetcdfFile::open(toy.reference);
  CHECK(file.variable("vars").read_strings() == std::vector<std::string>{"T", "U", "V", "Q"});
  CHECK(file.variable(model == "cam" ? "var2d" : "varCell").read_strings().size() ==
        (model == "cam" ? 3 : 4));
  CHECK(file.variable("global_mean").shape() == std::vector<std::size_t>{4, 40});
  CHECK(file.variable("mu_gm").read()[0] == Approx(280));
  CHECK(file.variable("sigma_gm").read()[0] == Approx(ToyRun().sigma(2)).epsilon(0.3));
  double variance = 0;
  for (const double deviation : file.variable("sigma_scores_gm").read()) variance += deviation * deviation;
  CHECK(variance == Approx(4));
  CHECK(toy.test(toy.runs({.masked = true}))["verdict"] == "pass");
  CHECK(toy.test(toy.runs({.shift = 8, .masked = true}))["verdict"] == "fail");
}
