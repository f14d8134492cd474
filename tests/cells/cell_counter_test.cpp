#include "cells/cell_counter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "cells/cell_plan.hpp"
#include "compute/gpu.hpp"
#include "compute/instruction_set.hpp"
#include "core/random.hpp"
#include "ensign/threads.hpp"
#include "stats/rank_tests.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

using Sample = std::vector<double>;

/// Cells without ties, with a few, with many and with nothing else; shifted or not; and some that are masked.
template <class Value>
Tile<Value> awkward_tile(CellCounter& counter, const CellPlan& plan, std::size_t cells) {
  const Tile<Value> tile = counter.tile<Value>(cells);
  Random random(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double step = std::array{1e-9, 0.01, 0.7, 3.0, 1e9}[cell % 5];
    const double shift = cell % 3 == 0 ? 0 : 0.6 * static_cast<double>(cell % 11);
    for (std::size_t member = 0; member < plan.members(); ++member) {
      const bool moved = member >= plan.reference && member < plan.reference + plan.candidate;
      tile.row(member)[cell] =
          static_cast<Value>(step * std::round((random.normal() + (moved ? shift : 0)) / step));
    }
    if (cell % 17 == 6 || cell / 16 == 2)
      tile.row(random.below(plan.members()))[cell] = cell % 2 == 0 ? NAN : INFINITY;
  }
  return tile;
}

int naive_statistic(const Sample& reference, const Sample& other) {
  int statistic = 0;
  for (const double a : reference) {
    for (const double b : other) statistic += static_cast<int>(b > a) - static_cast<int>(b < a);
  }
  return statistic;
}

unsigned naive_ties(Sample pool, const Sample& more = {}) {
  pool.insert(pool.end(), more.begin(), more.end());
  unsigned ties = 0;
  for (const double value : pool) {
    const auto equal = static_cast<unsigned>(std::count(pool.begin(), pool.end(), value));
    ties += equal * equal - 1;
  }
  return ties;
}

Sample picked(const CellPlan& plan, const Sample& cell, std::size_t subsample, std::size_t first,
              std::size_t count) {
  Sample sample;
  for (std::size_t member = first; member < first + count; ++member) {
    const std::size_t row = subsample / subsample_batch * plan.members() + member;
    if (plan.picks[row * subsample_batch + subsample % subsample_batch] != 0) sample.push_back(cell[member]);
  }
  return sample;
}

CellResult naive_mann_whitney(const CellPlan& plan, const Sample& cell, CellCounts& counts) {
  const Sample pool(cell.data(), cell.data() + plan.pooled);
  CellResult result{0, naive_ties(pool), 0, 0};
  const MannWhitney test(plan.subsample_size, plan.subsample_size);
  for (std::size_t subsample = 0; subsample < plan.subsamples; ++subsample) {
    const Sample reference = picked(plan, cell, subsample, 0, plan.reference);
    const auto rejects = [&](std::size_t first, std::size_t count) {
      const Sample other = picked(plan, cell, subsample, first, count);
      return test.p_value(naive_statistic(reference, other), naive_ties(reference, other)) < 0.05 ? 1 : 0;
    };
    const int candidate = rejects(plan.reference, plan.candidate);
    const int control = rejects(plan.reference + plan.candidate, plan.control);
    counts.candidate[subsample] += candidate;
    counts.control[subsample] += control;
    result.candidate += candidate;
    result.control += control;
  }
  for (std::size_t labelling = 0; labelling < plan.labellings; ++labelling) {
    Sample labelled;
    for (std::size_t run = 0; run < plan.candidate; ++run)
      labelled.push_back(cell[plan.labelled[labelling * plan.candidate + run]]);
    const std::int64_t statistic = naive_statistic(pool, labelled);  // pairs within the label cancel
    if (labelling == 0) result.statistic = static_cast<float>(statistic);
    counts.squares[labelling] += statistic * statistic;
    counts.peaks[labelling] = std::max<std::uint64_t>(counts.peaks[labelling], std::abs(statistic));
  }
  for (std::size_t member = 0; member < plan.pooled; ++member)
    counts.extremity[member] += std::abs(naive_statistic(pool, {cell[member]}));
  return result;
}

CellResult naive_kolmogorov_smirnov(const CellPlan& plan, const Sample& cell) {
  long distance = 0;
  for (const double edge : cell) {
    long gap = 0;
    for (std::size_t member = 0; member < cell.size(); ++member) {
      if (cell[member] <= edge)
        gap +=
            member < plan.reference ? static_cast<long>(plan.candidate) : -static_cast<long>(plan.reference);
    }
    distance = std::max(distance, std::abs(gap));
  }
  return {static_cast<float>(distance), 0, 0, 0};
}

std::vector<std::array<double, 4>> comparable(std::span<const CellResult> results) {
  std::vector<std::array<double, 4>> cells;
  for (const auto& [statistic, ties, candidate, control] : results) {
    cells.push_back({std::isnan(statistic) ? 1e99 : statistic, 1.0 * ties, 1.0 * candidate, 1.0 * control});
  }
  return cells;
}

template <class Value>
void check_against_naive(const CellPlan& plan, std::size_t cells) {
  const auto counter = cpu_cell_counter(plan);
  const Tile<Value> tile = awkward_tile<Value>(*counter, plan, cells);
  CellCounts expected(plan);
  std::vector<CellResult> results(cells, {NAN, 0, 0, 0});
  for (std::size_t cell = 0; cell < cells; ++cell) {
    Sample values;
    for (std::size_t member = 0; member < plan.members(); ++member) values.push_back(tile.row(member)[cell]);
    if (!std::isfinite(std::accumulate(values.begin(), values.end(), 0.0))) continue;
    ++expected.cells;
    results[cell] = plan.test == CellTest::mann_whitney ? naive_mann_whitney(plan, values, expected)
                                                        : naive_kolmogorov_smirnov(plan, values);
  }
  for (const InstructionSet set : available_instruction_sets()) {
    use_instruction_set(set);
    set_threads(1 + static_cast<int>(set));
    CHECK(counter->count(tile) == expected);
    CHECK((comparable(counter->results()) == comparable(results)));
  }
  set_threads(0);
}

template <class Value>
void check_gpu_against_cpu(const CellPlan& plan, std::size_t cells) {
  INFO(plan.members() << " members, " << cells << " cells of " << sizeof(Value) << " bytes");
  const auto cpu = cpu_cell_counter(plan);
  const auto gpu = cuda_cell_counter(plan);
  for (const std::size_t size : {std::size_t{1}, cells, std::size_t{77}}) {
    CHECK(gpu->count(awkward_tile<Value>(*gpu, plan, size)) ==
          cpu->count(awkward_tile<Value>(*cpu, plan, size)));
    CHECK((comparable(gpu->results()) == comparable(cpu->results())));
  }
}

}  // namespace

TEST_CASE("the Mann-Whitney counts equal a naive version's, on every instruction set") {
  const MannWhitneyOptions few{.alpha = 0.1, .subsamples = 9, .permutations = 10};
  check_against_naive<float>(mann_whitney_plan({50, 50, 50}, few), 150);
  check_against_naive<double>(mann_whitney_plan({7, 9, 6, true}, {.subsamples = 131, .permutations = 200}),
                              140);
  check_against_naive<float>(
      mann_whitney_plan({90, 80, 70},
                        {.alpha = 0.1, .subsamples = 3, .subsample_size = 70, .permutations = 10}),
      23);
}

TEST_CASE("the Kolmogorov-Smirnov distances equal a naive version's") {
  check_against_naive<float>(kolmogorov_smirnov_plan(30, 30, 0.005), 300);
  check_against_naive<double>(kolmogorov_smirnov_plan(13, 4, 0.005), 300);
}

TEST_CASE("z-scores use the members' deviation with n, and a cell without spread can fail") {
  const CellPlan plan = z_score_plan(2, 2, 3);
  const auto counter = cpu_cell_counter(plan);
  const Tile<float> tile = counter->tile<float>(4);
  const std::array<std::array<float, 4>, 4> members{
      {{9, 5, 5, 0}, {11, 5, 5, NAN}, {13, 5, 5.01F, 0}, {6.5, 5, 5.0000005F, 0}}};
  for (std::size_t member = 0; member < 4; ++member)
    std::ranges::copy(members[member], tile.row(member).begin());
  const CellCounts counts = counter->count(tile);
  CHECK(counts.cells == 3);
  CHECK(counts.candidate == std::vector<std::uint64_t>{1, 1});
  CHECK(counter->results()[0].statistic == -3.5);
  CHECK(counter->results()[1].statistic == 0);
  CHECK(counter->results()[2].candidate == 1);
}

TEST_CASE("the GPU's cell counts equal the CPU's") {
  SKIP_UNLESS(gpu_count() > 0, "no GPU");
  check_gpu_against_cpu<float>(mann_whitney_plan({50, 50, 50}), 170'001);
  check_gpu_against_cpu<double>(mann_whitney_plan({7, 9, 6, true}, {.subsamples = 300}), 5000);
  check_gpu_against_cpu<double>(mann_whitney_plan({400, 333, 267}, {.subsample_size = 180}), 300);
  check_gpu_against_cpu<float>(kolmogorov_smirnov_plan(30, 34, 0.005), 5000);
  check_gpu_against_cpu<double>(kolmogorov_smirnov_plan(13, 4, 0.005), 5000);
  check_gpu_against_cpu<float>(z_score_plan(40, 3, 3), 5000);
  check_gpu_against_cpu<double>(z_score_plan(40, 1, 3), 5000);
}
