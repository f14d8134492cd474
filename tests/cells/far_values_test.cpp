#include "cells/far_values.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/random.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

/// One field of members, then runs of the candidate.
struct PooledField {
  using Draw = std::function<double(std::size_t run, std::size_t cell)>;

  PooledField(std::size_t members, std::size_t runs, std::size_t size, const Draw& draw)
      : plan{.reference = members, .candidate = runs, .pooled = members + runs}, cells(size) {
    for (std::size_t index = 0; index < plan.pooled * cells; ++index)
      values.push_back(draw(index / cells, index % cells));
  }

  double& of_candidate(std::size_t run, std::size_t cell) {
    return values[(plan.reference + run) * cells + cell];
  }
  Deviations measure(std::size_t first, std::size_t count) {
    return measure_deviations(plan, Tile<double>{&values[first], count, cells}, first, 0);
  }
  std::vector<FarValue> far_values(std::size_t fields = 1, double alpha = 0.005) {
    FarValueSearch search(plan, fields, alpha, 4e-6);
    search.add(0, 0, measure(0, cells));
    return search.finish();
  }

  CellPlan plan;
  std::size_t cells;
  std::vector<double> values;
};

}  // namespace

TEST_CASE("a deviation is from the lower median, and relative to the other members' range") {
  // The members are 1, 2, 4 and 10 in cell 0, and all 5 in cell 1. Cell 2 is masked.
  const double rows[5][3]{{4, 5, NAN}, {1, 5, 0}, {2, 5, 0}, {10, 5, 0}, {20, 105, 1e9}};
  PooledField field(4, 1, 3, [&](std::size_t run, std::size_t cell) { return rows[run][cell]; });
  const Deviations found = field.measure(0, 3);
  CHECK(found.magnitude() == 10);
  CHECK(found.widest == 9);
  CHECK_FALSE(found.has_zeros);
  CHECK(found.absolute[3].size == 8);
  CHECK(found.relative[3].size == Approx(8.0 / 3));
  CHECK(found.relative[1].size == 1.0 / 8);
  CHECK(found.absolute[4].size == 100);
  CHECK(found.absolute[4].cell == 1);
  CHECK(found.relative[4].size == 2);
  CHECK(found.relative[4].cell == 0);
}

TEST_CASE("of equal peaks the first is named, in whatever order the tiles come") {
  PooledField field(6, 1, 1500,
                    [](std::size_t run, std::size_t cell) { return run == 6 && cell % 600 == 7; });
  Deviations backwards = field.measure(600, 900);
  backwards.add(field.measure(0, 600));
  CHECK(backwards.absolute[6].cell == 7);
  CHECK(field.measure(0, 1500).absolute[6].cell == 7);
}

TEST_CASE("a single run's limit is that of the manual's example") {
  // The upper 20 of 40 peaks are e^0.2 times the rest. With 10 fields, 1/3 (1 + ln(x) / 4)^-20 = 2.5e-5 at
  // x = 11.4.
  const auto fails_at = [](double factor) {
    PooledField field(40, 20, 1, [&](std::size_t run, std::size_t) {
      return run == 19 || run > 40 ? 0 : run < 19 ? -1 : std::exp(0.2) * (run == 40 ? factor : 1);
    });
    return !field.far_values(10).empty();
  };
  CHECK_FALSE(fails_at(11.3));
  CHECK(fails_at(11.5));
}

TEST_CASE("one cell far off in all of a few runs is found, also where the spread is small") {
  Random random(1);
  const auto sigma = [](std::size_t cell) { return cell < 100 ? 0.01 : 3; };
  PooledField field(12, 6, 1000,
                    [&](std::size_t, std::size_t cell) { return 280 + sigma(cell) * random.normal(); });
  CHECK(field.far_values(100).empty());
  const std::size_t cell = GENERATE(17, 900);
  for (std::size_t run = 0; run < 6; ++run) field.of_candidate(run, cell) -= 93 * sigma(cell);
  const std::vector<FarValue> found = field.far_values(100);
  REQUIRE(found.size() == 1);
  CHECK(found[0].peak.cell == cell);
  CHECK(found[0].runs == 6);
}

TEST_CASE("a threshold may tip in one run, but not in half of them, and 0 K is no threshold") {
  Random random(2);
  PooledField field(40, 20, 100, [&](std::size_t, std::size_t) { return 280 + 1e-9 * random.normal(); });
  field.of_candidate(0, 0) += 1;
  CHECK(field.far_values().empty());
  SECTION("half") {
    for (std::size_t run = 1; run < 10; ++run) field.of_candidate(run, run) += 1;
    CHECK(field.far_values().size() == 1);
  }
  SECTION("0 K, though thresholds tip in the members too") {
    for (std::size_t member = 3; member < 12; ++member) field.values[member * field.cells + member] += 1;
    field.of_candidate(5, 50) = 0;
    REQUIRE(field.far_values().size() == 1);
    CHECK(field.far_values()[0].run == 45);
  }
}

TEST_CASE("a cloud may switch on in one run") {
  Random random(3);
  PooledField field(
      40, 20, 100, [&](std::size_t, std::size_t cell) { return cell < 50 ? 0 : 1 + 1e-9 * random.normal(); });
  field.of_candidate(0, 0) = 1;
  CHECK(field.far_values().empty());
  field.of_candidate(0, 0) = 3;
  CHECK(field.far_values().size() == 1);
}

TEST_CASE("a cell that only the candidate makes nonzero fails, unless many cells had that chance") {
  // There are 18564 ways to choose 6 of 18 runs, so 9 such cells stay within 0.0005 and 10 don't.
  const auto found_among = [](std::size_t split_cells) {
    return PooledField(12, 6, split_cells,
                       [](std::size_t run, std::size_t cell) {
                         return cell == 0 ? (run >= 12 ? 1e-9 : 0) : (run % 3 == 0 ? 1e-6 : 0);
                       })
        .far_values();
  };
  REQUIRE(found_among(9).size() == 1);
  CHECK(found_among(9)[0].rule == SizeRule::nonzero);
  CHECK(found_among(10).empty());
}

TEST_CASE("sound runs are seldom far off, however skewed or sparse their field") {
  Random random(4);
  const std::vector<std::function<double(double)>> shapes{
      [](double z) { return z; }, [](double z) { return std::exp(2 * z); },
      [](double z) { return 1e-6 * std::max(z - 1, 0.0); },
      [](double z) { return 1e-6 * std::max(z - 3, 0.0); }, [](double z) { return 280 + std::round(z / 3); }};
  int alarms = 0;
  for (const auto& shape : shapes) {
    for (int trial = 0; trial < 200; ++trial) {
      PooledField field(12, 8, trial % 2 == 0 ? 1 : 40,
                        [&](std::size_t, std::size_t) { return shape(random.normal()); });
      alarms += field.far_values(1, 0.05).empty() ? 0 : 1;
    }
  }
  CHECK(alarms <= 10);  // a fifth of alpha, in 1000 trials
}
