#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/scratch.hpp"

TEST_CASE("the example's gate catches each bug in each precision, and places the local one") {
  const Scratch scratch;
  const std::string committed = PROJECT_DIRECTORY "/reference_ensembles/";
  for (const std::string bug : {"off-by-one", "rotation", "leak", "local"}) {
    INFO(bug);
    const auto ran = scratch.shell(fmt::format(
        R"(cp '{0}reference.nc' . && sed '/^\[scoring/,/^acc_margin/d; s/^command = \["ensign-swm",/& "--bug", "{1}",/' '{0}ensign.toml' >ensign.toml && )"
        "ensign verify --frozen --build cpu-fp64 --build cpu-fp32 --build cpu-bf16 --json -",
        committed, bug));
    const auto builds = nlohmann::json::parse(ran.out).at("builds");
    REQUIRE(builds.size() == 3);
    for (const auto& build : builds) {
      CHECK(build["finding"] == "inconsistent");
      if (bug == "local") CHECK(build["location"]["latitude"].get<double>() == Approx(-60).margin(7));
    }
  }
}
