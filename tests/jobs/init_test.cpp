#include "ensign/init.hpp"

#include "gate/config/config.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;

TEST_CASE("every template is a valid config, and none overwrites one") {
  const Scratch scratch;
  const std::string name = GENERATE("swm", "generic", "cesm", "mpas", "icon", "python");
  init({scratch / "d", name});
  CHECK(read_config(scratch / "d").builds.size() >= 2);
  const bool is_foreign = name != "swm" && name != "generic" && name != "python";
  CHECK((scratch.read("d/ensign.toml").find("NOT RUN AGAINST") != std::string::npos) == is_foreign);

  scratch.write("d/ensign.toml", "mine");
  CHECK_THROWS_WITH(init({scratch / "d", name}), Says("exists already"));
  CHECK(scratch.read("d/ensign.toml") == "mine");
}

TEST_CASE("init finds the truth from where it is run, whatever its name") {
  const Scratch scratch;
  const std::string truth = scratch.write("a \"b\" \\ é.nc", "");
  const std::string name = GENERATE("generic", "python");
  REQUIRE(scratch.shell("ensign init d --era5 a*.nc --template " + name).status == 0);
  const ScoringConfig scoring = read_config(scratch / "d").scoring.value_or(ScoringConfig{});
  CHECK(scoring.setup.truth == std::vector{truth});
  CHECK(scoring.setup.climatology.empty());

  CHECK(scratch.shell("ensign init e --era5 absent.nc").status == 2);
  CHECK(scratch.shell("ensign init e --climatology a*.nc").status == 2);
  CHECK(scratch.shell("test -e e").status == 1);
}
