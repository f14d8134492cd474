#include "cells/cell_verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cells/cell_plan.hpp"
#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

using Change = std::function<double(double value, std::size_t cell)>;

/// Each member's cells share `smoothness` of their variance.
CellCounts counted_field(CellCounter& counter, const CellPlan& plan, Random& random, std::size_t cells,
                         double smoothness, const Change& change = {}) {
  const Tile<double> tile = counter.tile<double>(cells);
  for (std::size_t member = 0; member < plan.members(); ++member) {
    const double common = std::sqrt(smoothness) * random.normal();
    const bool changed = change && member >= plan.reference && member < plan.reference + plan.candidate;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const double value = common + std::sqrt(1 - smoothness) * random.normal();
      tile.row(member)[cell] = changed ? change(value, cell) : value;
    }
  }
  return counter.count(tile);
}

}  // namespace

TEST_CASE("Zeman and Schaer's rule holds the candidate's mean share to the control's 0.95 quantile") {
  CellCounts counts(CellPlan{.subsamples = 3});
  counts.cells = 100;
  counts.control = {2, 14, 4};
  counts.candidate = {13, 12, 14};
  CHECK(judge_zeman(counts).control_quantile == Approx(0.13));
  CHECK_FALSE(judge_zeman(counts).rejected);
  counts.candidate[1] = 13;
  CHECK(judge_zeman(counts).rejected);
}

TEST_CASE("the verdict over all fields keeps its false-alarm rate, however smooth they are") {
  const CellPlan plan = mann_whitney_plan({10, 10, 10}, {.alpha = 0.1, .subsamples = 1, .permutations = 100});
  const auto counter = cpu_cell_counter(plan);
  Random random(1);
  int failed = 0;
  for (int trial = 0; trial < 500; ++trial) {
    LargestOverFields overall(plan);
    double score = -1e9;
    for (const double smoothness : {0.0, 0.5, 1.0})
      score = std::max(score, overall.add(counted_field(*counter, plan, random, 16, smoothness)).score);
    failed += overall.adjusted_p(score) <= 0.1 ? 1 : 0;
  }
  CHECK(failed >= 30);  // 50 expected, with a deviation of 7
  CHECK(failed <= 70);
}

TEST_CASE("one changed field among many fails, and its kind of change is named") {
  const CellPlan plan = mann_whitney_plan({30, 30, 30}, {.subsamples = 1});
  const auto counter = cpu_cell_counter(plan);
  Random random(2);
  const auto judge = [&](double smoothness, const Change& change) {
    LargestOverFields overall(plan);
    for (int field = 0; field < 20; ++field)
      overall.add(counted_field(*counter, plan, random, 50, field / 19.0));
    const FieldScore found = overall.add(counted_field(*counter, plan, random, 3000, smoothness, change));
    CHECK(overall.adjusted_p(found.score) <= 0.005);
    return found.evidence;
  };
  CHECK(judge(0, [](double value, std::size_t) { return value + 0.3; }) == CellEvidence::widespread_shift);
  CHECK(judge(0, [](double value, std::size_t cell) { return cell == 7 ? value + 10 : value; }) ==
        CellEvidence::local_shift);
  CHECK(judge(0, [](double value, std::size_t) { return value / 2; }) == CellEvidence::spread);
  // Here all cells reject together in 5% of the labellings, so their number alone could never fail.
  CHECK(judge(1, [](double value, std::size_t) { return value + 5; }) != CellEvidence::spread);
}

TEST_CASE("a cell test that could never fail is rejected") {
  CHECK_THROWS_WITH(mann_whitney_plan({30, 3, 30}), Says("at least 5 runs"));
  CHECK_THROWS_WITH(mann_whitney_plan({5, 5, 5}), Says("could never fail"));
  CHECK_THROWS_WITH(mann_whitney_plan({30, 30, 30}, {.subsample_size = 3}), Says("from 4 to 30"));
  CHECK_THROWS_WITH(mann_whitney_plan({30, 30, 30}, {.permutations = 100}), Says("from 200"));
  CHECK_THROWS_WITH(mann_whitney_plan({500, 500, 500}), Says("at most 1000"));
  CHECK_THROWS_WITH(kolmogorov_smirnov_plan(4, 4, 0.005), Says("at least 6 of each"));
  CHECK_THROWS_WITH(z_score_plan(1, 1, 3), Says("no spread"));
}
