#include "consistency/classic.hpp"

#include <array>
#include <cmath>

#include "consistency/ensembles.hpp"
#include "support/catch.hpp"

using namespace ensign;

namespace {

int failing_triples(const ClassicFit& fit, const Matrix& runs) {
  const Matrix scores = classic_scores(fit, runs);
  int failed = 0;
  for (std::size_t a = 0; a < runs.rows(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c)
        failed += judge_classic(fit, scores, std::array{a, b, c}).failed ? 1 : 0;
    }
  }
  return failed;
}

}  // namespace

TEST_CASE("the classic rule gives PyCECT's counts for the real bug and its fix") {
  NEEDS_REAL_DATA();
  const ClassicFit fit = fit_classic(real_means("mpas/bug_reference.nc"), {26, 2.0});
  CHECK(failing_triples(fit, real_means("mpas/bug_runs.nc")) == 4060);
  CHECK(failing_triples(fit, real_means("mpas/bug_fixed_runs.nc")) == 9);

  const auto stored = NetcdfFile::open(real_data("mpas/bug_reference.nc")).variable("sigma_scores_gm").read();
  REQUIRE(fit.score_deviation.size() == stored.size());
  for (std::size_t component = 0; component < stored.size(); ++component) {
    CHECK(fit.score_deviation[component] == Approx(stored[component]).epsilon(1e-4));
  }
}

TEST_CASE("the classic rule leaves out constant, coarse and dependent features") {
  Random random(1);
  Matrix reference = normal_runs(random, 200, 8);
  for (std::size_t member = 0; member < 200; ++member) {
    reference(member, 0) = 7;
    reference(member, 1) = static_cast<double>(member % 5);
    reference(member, 2) = static_cast<double>(member % 6);  // 3% of the members is just enough
    reference(member, 7) = 2 * reference(member, 6) + 1e-7 * random.normal();
  }
  const ClassicFit fit = fit_classic(reference);
  REQUIRE(fit.left_out.size() == 3);
  CHECK(fit.left_out[0].reason == LeftOutColumn::Reason::constant);
  CHECK(fit.left_out[1].reason == LeftOutColumn::Reason::few_values);
  CHECK(fit.left_out[2].reason == LeftOutColumn::Reason::dependent);
  CHECK(fit.left_out[2].column >= 6);
  CHECK(fit.kept.size() == 5);
}

TEST_CASE("the members' own classic scores are uncorrelated, with a deviation of 1") {
  Random random(2);
  Matrix reference = normal_runs(random, 50, 4);
  for (std::size_t member = 0; member < 50; ++member) reference(member, 1) += 3 * reference(member, 0) + 100;
  const Matrix scores = classic_scores(fit_classic(reference, {4, 2.0}), reference);
  for (std::size_t a = 0; a < 4; ++a) {
    for (std::size_t b = 0; b < 4; ++b) {
      double covariance = 0;
      for (std::size_t member = 0; member < 50; ++member)
        covariance += scores(member, a) * scores(member, b) / 49;
      CHECK(covariance == Approx(a == b ? 1 : 0).margin(1e-10));
    }
  }
}

TEST_CASE("the classic rule fails on three components with two runs beyond the limit") {
  const ClassicFit fit{.components = 4, .sigma = 2};
  const std::array<std::size_t, 3> all{0, 1, 2};
  Matrix scores;
  scores.append_row(std::array{2.1, -3.0, 2.0, 9.0});
  scores.append_row(std::array{-2.1, 0.0, 2.5, 0.0});
  scores.append_row(std::array{0.0, 2.5, 0.0, 0.0});
  CHECK(judge_classic(fit, scores, all).failing_components == std::vector<std::size_t>{0, 1});
  CHECK_FALSE(judge_classic(fit, scores, all).failed);
  scores(1, 3) = NAN;
  CHECK(judge_classic(fit, scores, all).failed);
  CHECK_THROWS_WITH(judge_classic(fit, scores, std::span(all).first(1)), Says("could never fail"));
}

TEST_CASE("the classic rule's nominal rate is SciPy's binomial one") {
  CHECK(classic_nominal_rate(26, 2) == Approx(0.0005119410390042816));
  CHECK(classic_nominal_rate(128, 2.23) == Approx(0.0021246676353745696));
  CHECK(classic_default_sigma(26) == 2);
  CHECK(classic_nominal_rate(128, classic_default_sigma(128)) == Approx(0.002));
}

TEST_CASE("the classic rule rejects a set-up that it cannot judge") {
  Random random(3);
  CHECK_THROWS_WITH(fit_classic(normal_runs(random, 10, 10)), Says("more members than variables"));
  CHECK_THROWS_WITH(fit_classic(normal_runs(random, 10, 2)), Says("could never fail"));
  CHECK_THROWS_WITH(fit_classic(normal_runs(random, 10, 5), {2, 2.0}), Says("could never fail"));
  CHECK_THROWS_WITH(fit_classic(normal_runs(random, 10, 5), {6, 2.0}), Says("from 3 to 5"));
  CHECK_THROWS_WITH(fit_classic(normal_runs(random, 10, 5), {3, -1.0}), Says("--sigma"));
}
