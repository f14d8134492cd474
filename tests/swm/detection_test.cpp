#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <string>

#include "compute/gpu.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

void check_recording(const std::string& device) {
  const Scratch scratch;
  const auto ran = scratch.shell(fmt::format(
      "set -e; run() {{ name=$1; seed=$2; shift 2; ensign-swm --truncation 15 --output-steps 1,3 --seed "
      "$seed --amplitude 1e-4 --record $name$seed \"$@\" >&2; }}\n"
      "for seed in $(seq 10 21); do run member $seed; run trusted $seed --precision fp32; done\n"
      "for seed in $(seq 10 15); do run sound $seed --device {0} --precision fp32; run bug $seed --device "
      "{0} --bug local; done\n"
      "ensign summarize member* --trusted trusted* -o reference.nc >&2\n"
      "ensign test -r reference.nc --twins sound* >&2; ensign test -r reference.nc --twins bug* --json -",
      device));
  INFO(ran.err);
  REQUIRE(ran.status == 1);
  CHECK(nlohmann::json::parse(ran.out)["location"]["latitude"].get<double>() == Approx(-60).margin(10));
}

}  // namespace

TEST_CASE("the example model is gated by what it records") {
  check_recording("cpu");
}

TEST_CASE("the example model is gated by what it records on the GPU") {
  SKIP_UNLESS(ensign::gpu_count() > 0, "needs a GPU");
  check_recording("cuda");
}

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
