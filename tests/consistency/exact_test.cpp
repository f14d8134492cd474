#include "consistency/exact.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "compute/instruction_set.hpp"
#include "consistency/ensembles.hpp"
#include "consistency/wild_runs.hpp"
#include "ensign/threads.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

bool fired(const ExactResult& result, ExactCheck check) {
  return std::ranges::count(result.fired, check) == 1;
}

/// The p-value of every triple of the pool, as the candidate against the rest.
std::vector<double> p_values_of_all_triples(const Matrix& pool) {
  std::vector<double> p_values;
  for (std::size_t a = 0; a < pool.rows(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        std::vector<std::size_t> rest(pool.rows());
        std::iota(rest.begin(), rest.end(), 0);
        std::erase_if(rest, [&](std::size_t row) { return row == a || row == b || row == c; });
        p_values.push_back(exact_test(pool.select_rows(rest), pool.select_rows(std::array{a, b, c}),
                                      {.alpha = 0.05, .explain = false})
                               .p_value);
      }
    }
  }
  return p_values;
}

}  // namespace

TEST_CASE("over all relabellings, no more than a share p have a p-value of p or less") {
  Random random(1);
  const std::size_t features = GENERATE(3, 40);
  Matrix pool = normal_runs(random, 14, features);
  for (std::size_t row = 0; row < pool.rows(); ++row) {
    pool(row, 0) = std::exp(3 * pool(row, 0));
    pool(row, 1) = row < 2 ? 1 : 0;
  }
  std::vector<double> p_values = p_values_of_all_triples(pool);
  std::ranges::sort(p_values);
  REQUIRE(p_values.size() == 364);
  for (std::size_t rank = 1; rank <= 364; ++rank)
    CHECK(p_values[rank - 1] * 364 >= static_cast<double>(rank) - 1e-9);
  CHECK(p_values[17] <= 0.055);  // and it uses up its alpha
}

TEST_CASE("the exact rule finds and names one shifted feature, among few or thousands") {
  Random random(2);
  const std::size_t features = GENERATE(1, 20, 2000);
  const Matrix reference = normal_runs(random, 60, features);
  const Matrix runs = normal_runs(random, 3, features);
  CHECK_FALSE(exact_test(reference, runs).failed);

  const ExactResult result = exact_test(reference, shifted(runs, features / 2, 6));
  CHECK(fired(result, ExactCheck::feature));
  CHECK(result.p_value <= 0.005);
  CHECK(result.features[features / 2].shift == Approx(6).margin(2));
  CHECK(std::ranges::count_if(result.features, [](const auto& shift) { return shift.adjusted_p <= 0.005; }) ==
        1);
}

TEST_CASE("the exact rule sees a broken relation that no feature shows alone") {
  Random random(3);
  Matrix reference = normal_runs(random, 100, 10);
  Matrix runs = normal_runs(random, 3, 10);
  for (Matrix* matrix : {&reference, &runs}) {
    for (std::size_t row = 0; row < matrix->rows(); ++row)
      (*matrix)(row, 1) = (*matrix)(row, 0) + 0.01 * (*matrix)(row, 1);
  }
  const ExactResult result = exact_test(reference, shifted(runs, 1, 0.08));
  CHECK(result.fired == std::vector{ExactCheck::pattern});
  const ComponentShift& worst = result.components.front();
  CHECK(worst.failing);
  CHECK(worst.component == 9);
  CHECK(worst.loadings[0].column + worst.loadings[1].column == 1);
  CHECK_FALSE(result.components[1].failing);
}

TEST_CASE("an outlier among the members hides no shift in another feature") {
  Random random(4);
  Matrix reference = normal_runs(random, 200, 300);
  for (std::size_t column = 1; column < 20; ++column) reference(column, column) = 1000;
  CHECK(fired(exact_test(reference, shifted(normal_runs(random, 3, 300), 0, 5)), ExactCheck::feature));
}

TEST_CASE("the guard fails one wild run, which leaves the p-value large") {
  Random random(5);
  const Matrix reference = normal_runs(random, 60, 30);
  Matrix runs = normal_runs(random, 3, 30);
  runs(1, 7) = -14;
  const ExactResult result = exact_test(reference, runs);
  CHECK(result.fired == std::vector{ExactCheck::wild_run});
  REQUIRE(result.wild_runs.size() == 1);
  CHECK(result.wild_runs[0].run == 1);
  CHECK(result.wild_runs[0].column == 7);
  CHECK(result.wild_runs[0].limit == 10);
  runs(1, 7) = -7;
  CHECK_FALSE(exact_test(reference, runs).failed);
}

TEST_CASE("the guard counts sigma as at least its floor") {
  Random random(6);
  Matrix reference = normal_runs(random, 30, 2);
  Matrix runs = normal_runs(random, 3, 2);
  for (std::size_t member = 0; member < 30; ++member) reference(member, 0) = 0;
  for (std::size_t run = 0; run < 3; ++run) runs(run, 0) = run == 0 ? 0.5 : 0;
  CHECK_FALSE(exact_test(reference, runs, {.sigma_floor = {0.5, 0}}).failed);
  CHECK(fired(exact_test(reference, runs), ExactCheck::wild_run));
}

TEST_CASE("the guard widens for heavy tails, and for one such feature only there") {
  Random random(7);
  Matrix reference = normal_runs(random, 100, 50);
  const auto limits = [&] { return wild_limits(reference, column_moments(reference), 3, 2.5e-4); };
  CHECK(limits() == std::vector<double>(50, 10));
  reference(0, 0) = 30;
  CHECK(limits()[0] > 15);
  CHECK(limits()[1] == 10);
  for (double& value : std::span(reference.data(), 5000)) value = std::exp(random.normal());
  CHECK(std::ranges::min(limits()) > 30);
}

TEST_CASE("where most variables have heavy tails, those without an outlier get a wider guard too") {
  Random random(9);
  Matrix reference(60, 200);
  for (double& value : std::span(reference.data(), 12000)) {  // Student's t with 3 degrees of freedom
    value = random.normal();
    double squares = 0;
    for (int degree = 0; degree < 3; ++degree) squares += std::pow(random.normal(), 2);
    value /= std::sqrt(squares);
  }
  std::vector<std::size_t> fields(200);
  std::iota(fields.begin(), fields.end(), 0);
  CHECK(std::ranges::min(wild_limits(reference, column_moments(reference), 3, 2.5e-4, fields)) > 30);
}

TEST_CASE("with enough runs the exact rule checks their spread") {
  Random random(8);
  const Matrix reference = normal_runs(random, 60, 20);
  const Matrix runs = normal_runs(random, 10, 20);
  CHECK_FALSE(exact_test(reference, runs).failed);
  CHECK(fired(exact_test(reference, scaled(runs, 1.8)), ExactCheck::wide_spread));
  const ExactResult narrow = exact_test(reference, scaled(runs, 0.3));
  CHECK(narrow.fired == std::vector{ExactCheck::narrow_spread});
  CHECK(narrow.spread_ratio.value_or(0) == Approx(0.3).margin(0.06));
  CHECK_FALSE(fired(exact_test(reference, scaled(runs, 1, 100)), ExactCheck::narrow_spread));
}

TEST_CASE("the detectable shift is caught at least about nine times in ten") {
  Random random(9);
  int caught = 0;
  int caught_at_half = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Matrix reference = normal_runs(random, 30, 10);
    const double shift = exact_test(reference, normal_runs(random, 3, 10)).detectable_shift;
    caught += exact_test(reference, shifted(normal_runs(random, 3, 10), 0, shift)).failed ? 1 : 0;
    caught_at_half += exact_test(reference, shifted(normal_runs(random, 3, 10), 0, shift / 2)).failed ? 1 : 0;
  }
  CHECK(caught >= 82);
  CHECK(caught_at_half <= 40);
}

TEST_CASE("an outlier among the members leaves the detectable shift small, and true") {
  Random random(13);
  int caught = 0;
  for (int trial = 0; trial < 60; ++trial) {
    Matrix reference = normal_runs(random, 200, 10);
    reference(0, 1) = 1000;
    const double shift = exact_test(reference, normal_runs(random, 3, 10)).detectable_shift;
    CHECK(shift < 4);
    caught += exact_test(reference, shifted(normal_runs(random, 3, 10), 0, shift)).failed ? 1 : 0;
  }
  CHECK(caught >= 48);
}

TEST_CASE("the exact rule ignores row order, units, threads and instruction set") {
  Random random(10);
  const Matrix reference = normal_runs(random, 40, 1200);
  const Matrix runs = normal_runs(random, 3, 1200);
  const double p_value = exact_test(reference, runs).p_value;
  CHECK(exact_test(reference.select_rows(random.sample(40, 40)), runs.select_rows(random.sample(3, 3)))
            .p_value == p_value);
  CHECK(exact_test(scaled(reference, 1e-200), scaled(runs, 1e-200)).p_value == p_value);
  for (const InstructionSet set : available_instruction_sets()) {
    use_instruction_set(set);
    set_threads(1 + static_cast<int>(set));
    CHECK(exact_test(reference, runs).p_value == p_value);
  }
  set_threads(0);
}

TEST_CASE("a spread of 1e-14 of the mean is enough for the exact rule") {
  Random random(11);
  const Matrix reference = scaled(normal_runs(random, 100, 10), 1e-9, 1e5);
  const Matrix runs = scaled(normal_runs(random, 3, 10), 1e-9, 1e5);
  CHECK_FALSE(exact_test(reference, runs).failed);
  CHECK(exact_test(reference, shifted(runs, 3, 5e-9)).failed);
}

TEST_CASE("the smallest set-up that is accepted can fail, and a smaller one names what would do") {
  Random random(12);
  for (const auto [members, runs] : {std::array<std::size_t, 2>{9, 3}, {199, 1}, {19, 2}, {6, 6}}) {
    const ExactResult result =
        exact_test(normal_runs(random, members, 5), shifted(normal_runs(random, runs, 5), 2, 50));
    CHECK(result.p_value <= 0.005);
    CHECK(result.p_value >= result.smallest_p);
  }
  CHECK_THROWS_WITH(require_enough_runs(8, 3, 0.005),
                    Says("at least 4 runs, or at least 9 members with 3 runs"));
  CHECK_THROWS_WITH(require_enough_runs(60, 1, 0.005), Says("at least 2 runs, or at least 199 members"));
  CHECK_THROWS_WITH(require_enough_runs(5, 5, 0.005), Says("could never fail"));
  CHECK_THROWS_WITH(require_enough_runs(60, 3, 0), Says("alpha"));
  CHECK_THROWS_WITH(require_enough_runs(60, 3, NAN), Says("alpha"));
  CHECK_THROWS_WITH(exact_test(Matrix(60, 2), Matrix(3, 2)), Says("no feature varies"));
}

TEST_CASE("the exact rule fails the real bug and passes its fix and the harmless ports") {
  NEEDS_REAL_DATA();
  const Matrix before_bug = real_means("mpas/bug_reference.nc");
  const ExactResult bug = exact_test(before_bug, real_means("mpas/bug_runs.nc"));
  CHECK(bug.failed);
  CHECK(std::abs(bug.features[11].shift_sigma) == Approx(24).margin(1));  // ke
  CHECK_FALSE(exact_test(before_bug, real_means("mpas/bug_fixed_runs.nc")).failed);

  const Matrix reference = real_means("mpas/reference_430.nc");
  for (const std::string port :
       {"gnu_compiler", "core_count", "opt_level", "single_precision", "new_machine_no_fma"}) {
    INFO(port);
    CHECK_FALSE(exact_test(reference, real_means("mpas/changes/" + port + ".nc")).failed);
  }
  CHECK(exact_test(reference, real_means("mpas/changes/new_machine.nc")).failed);
}
