#include "support/catch.hpp"
#include "support/scratch.hpp"

TEST_CASE("global means miss the local bug and rich features catch it") {
  const Scratch scratch;
  REQUIRE(scratch
              .shell("seq 60 | xargs -P 2 -I @ ensign-swm --seed @ --amplitude 1e-4 --out member@.nc &&"
                     "seq 101 112 | xargs -P 2 -I @ ensign-swm --seed @ --amplitude 1e-4 --bug local --out "
                     "bug@.nc &&"
                     "ensign summarize member*.nc --features rich -o reference.nc")
              .status == 0);
  const std::string test = "ensign test --reference reference.nc bug*.nc --subsets 30 --features ";
  CHECK(scratch.shell(test + "means").status == 0);
  const auto rich = scratch.shell(test + "rich");
  CHECK(rich.status == 1);
  CHECK_THAT(rich.out, Says("30 of 30") && Says("90S-60S"));
}
