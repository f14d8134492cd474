#include <cmath>
#include <string>
#include <vector>
#include "core/random.hpp"
#include "ensign/consistency.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

/// A normal `t`, eight lognormal tracers, and a cloud whose upper level is `high_cloud` in one cell.
RecordedRun cloudy_run(unsigned seed, double high_cloud = 0, double warming = 0) {
  Recorder recorder(std::to_string(seed), {{0}, {0, 180}});
  Random random(seed);
  const std::vector<double> t(2, 280 + random.normal() + warming);
  recorder.add("t", {t.data(), 2});
  for (int tracer = 0; tracer < 8; ++tracer) {
    const std::vector<double> q(2, std::exp(2 * random.normal()));
    recorder.add("q" + std::to_string(tracer), {q.data(), 2});
  }
  const std::vector<double> cloud{0.5 + 0.01 * random.normal(), 0.5, high_cloud, 0};
  recorder.add("cloud", {cloud.data(), 2, 2});
  return recorder.finish();
}

ReferenceEnsemble cloudy_reference(const std::string& features) {
  std::vector<RecordedRun> members;
  for (unsigned seed = 1; seed <= 60; ++seed) members.push_back(cloudy_run(seed));
  return ReferenceEnsemble(members, {.features = features});
}

}  // namespace

TEST_CASE("skewed tracers do not hide a wild run in another variable") {
  const TestResult result =
      cloudy_reference("means").test({cloudy_run(101), cloudy_run(102, 0, 30), cloudy_run(103)});
  CHECK(result.verdict == Verdict::fail);
  CHECK(result.variables.at(0).variable == "t");
}

TEST_CASE("a level that is zero in every member may have a rare event, but neither a steady nor a huge one") {
  const auto reference = cloudy_reference("digest");
  const auto verdict = [&](double first, double others) {
    return reference.test({cloudy_run(101, first), cloudy_run(102, others), cloudy_run(103, others)}).verdict;
  };
  CHECK(verdict(1e-3, 0) == Verdict::pass);
  CHECK(verdict(1e-9, 1e-9) == Verdict::fail);
  CHECK(verdict(50, 0) == Verdict::fail);
}
