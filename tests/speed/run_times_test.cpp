#include "speed/run_times.hpp"

#include <cmath>

#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

TEST_CASE("the speed-up's interval is Welch's on the logarithms") {
  // scipy.stats.ttest_ind(log(reference), log(build), equal_var=False).confidence_interval()
  const Ratio ratio = judge_run_times({"b", {4, 5, 7}}, {10, 12, 11, 15}).speed_up.value_or(Ratio{});
  CHECK(ratio.value == Approx(2.284495));
  CHECK(ratio.low.value_or(0) == Approx(1.287917));
  CHECK(ratio.high.value_or(0) == Approx(4.052216));
}

TEST_CASE("max_slowdown passes, fails, or is too noisy to judge") {
  const auto judge_times = [](std::vector<double> seconds) {
    return judge_run_times({"b", std::move(seconds), 1.5}, {10, 10.2, 9.9, 10.1});
  };
  CHECK(judge_times({11, 11.2, 10.9}).verdict() == Verdict::pass);
  CHECK(judge_times({20, 21, 20.5}).verdict() == Verdict::fail);
  CHECK(judge_times({8, 14, 24}).verdict() == Verdict::error);
  CHECK_THAT(judge_times({8, 14, 24}).reason(), Says("too noisy"));
  CHECK(judge_times({1}).verdict() == Verdict::error);
  CHECK(judge_times({}).verdict() == Verdict::error);
  CHECK(judge_run_times({"b", {1, 1, 1}, 1.5}, {}).verdict() == Verdict::error);
  CHECK(judge_run_times({"b", {99}}, {}).verdict() == Verdict::pass);
}

TEST_CASE("a deadline holds every run, not the typical one") {
  const auto judge_times = [](std::vector<double> seconds) {
    return judge_run_times({"b", std::move(seconds), {}, 100}, {});
  };
  CHECK(judge_times({60, 60, 60}).verdict() == Verdict::pass);
  CHECK_THAT(judge_times({60, 60, 60}).reason(), Says("margin of 40.0 s"));
  CHECK(judge_times({50, 70, 98}).verdict() == Verdict::error);
  CHECK(judge_times({50, 50, 101}).verdict() == Verdict::error);
  CHECK(judge_times({50, 120, 130}).verdict() == Verdict::fail);
  CHECK(judge_times({10}).verdict() == Verdict::error);
  CHECK(judge_run_times({"b", {200, 200}, 2, 100}, {}).verdict() == Verdict::fail);
}

TEST_CASE("a build right at max_slowdown is seldom passed or failed") {
  Random random(1);
  const auto draw = [&](std::size_t runs, double typical) {
    std::vector<double> seconds(runs);
    for (double& time : seconds) time = typical * std::exp(0.25 * random.normal());
    return seconds;
  };
  int decided = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<double> reference = draw(30, 10);
    decided += judge_run_times({"b", draw(3, 15), 1.5}, reference).verdict() != Verdict::error ? 1 : 0;
  }
  // 5% in theory; Welch's approximation gives a little more with only 3 runs.
  CHECK(decided > 60);
  CHECK(decided < 160);
}
