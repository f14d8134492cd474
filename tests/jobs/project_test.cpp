#include "ensign/project.hpp"

#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "speed/scaling.hpp"
#include "store/node_timings.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace ensign;

namespace {

using ScalingLaw = std::function<double(double)>;

const std::vector<ScalingLaw> true_laws{[](double n) { return 20 + 4000 / n; },
                                        [](double n) { return 3000 * std::pow(n, -0.85); },
                                        [](double n) { return 10 + 4000 / n + 0.4 * n; },
                                        [](double n) { return 5 + 4000 / n + 6 * std::log2(n); }};

std::vector<NodeTiming> timed(const ScalingLaw& law, double noise, int repeats, Random& random) {
  std::vector<NodeTiming> timings;
  for (const double nodes : {2, 4, 8, 16, 32, 64}) {
    for (int run = 0; run < repeats; ++run)
      timings.push_back({nodes, law(nodes) * std::exp(noise * random.normal())});
  }
  return timings;
}

}  // namespace

TEST_CASE("exact timings give back their law") {
  Random random(1);
  for (const ScalingLaw& law : true_laws) {
    CHECK(project_scaling(timed(law, 0, 1, random), 256).seconds == Approx(law(256)).epsilon(1e-6));
  }
}

TEST_CASE("the interval covers a further run at four times the nodes") {
  Random random(2);
  constexpr int trials = 100;
  for (const ScalingLaw& law : true_laws) {
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const Projection projection = project_scaling(timed(law, 0.05, 2, random), 256);
      const double run = law(256) * std::exp(0.05 * random.normal());
      covered += run >= projection.low && run <= projection.high ? 1 : 0;
    }
    CHECK(covered >= 90);
  }
}

TEST_CASE("a count that is left out has no say in its own projection") {
  const auto projections = leave_each_count_out({{1, 120}, {2, 70}, {4, 45}, {8, 900}, {8, 900}});
  REQUIRE(projections.size() == 4);
  CHECK(projections[3].seconds == Approx(20 + 100.0 / 8));
}

TEST_CASE("project judges a deadline by the whole interval") {
  const Scratch scratch;
  const std::string file =
      scratch.write("t.csv", "nodes,seconds\n2,2030\n4,1010\n8,525\n16,268\n32,146\n64,82\n");
  CHECK(project({file, 128, 70}).verdict() == Verdict::pass);
  CHECK(project({file, 128, 51}).verdict() == Verdict::error);
  CHECK(project({file, 128, 40}).verdict() == Verdict::fail);
  CHECK(scratch.shell("ensign project t.csv --nodes 128").status == 0);
}

TEST_CASE("timings read alike however a spreadsheet saved them") {
  const Scratch scratch;
  for (const char* text :
       {"nodes,seconds\n1,90.5\n2,50\n4,30\n", "1 90.5\n 2  50\n4 30",
        "\xef\xbb\xbfsep=;\r\nSeconds;Nodes;note\r\n90,5;1;\"a;b\"\r\n50;2;\r\n;;\r\n30;4;\r\n",
        "# from sacct\nNNodes|Elapsed\n1|00:01:30.5\n2|0:50\n4|30\n"}) {
    const auto timings = read_node_timings(scratch.write("t.csv", text));
    REQUIRE(timings.size() == 3);
    CHECK((timings[0].seconds == 90.5 && timings[2].nodes == 4));
  }
  const auto read = [&](const char* text) { return read_node_timings(scratch.write("t.csv", text)); };
  CHECK_THROWS_WITH(read("nodes,seconds\n1,9\n2,fast\n"), Says("t.csv:3: 'fast' is not a run time"));
  CHECK_THROWS_WITH(read("nodes,seconds\n1,9,5\n"), Says("t.csv:2: the line has more fields"));
  CHECK_THROWS_WITH(read("nodes;seconds\n1;2.030\n"), Says("may mark thousands"));
  CHECK_THROWS_WITH(read("nodes,seconds\n#N/A,9\n"), Says("'#N/A' is not a number of nodes"));
  CHECK_THROWS_WITH(read("nodes,minutes\n1,9\n"), Says("no column is named 'seconds'"));
  CHECK_THROWS_WITH(read("nodes,seconds\n1,9\n1,8\n2,5\n"), Says("at least 3"));
}
