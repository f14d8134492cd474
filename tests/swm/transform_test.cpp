#include "transform.hpp"

#include <numbers>

#include "core/random.hpp"
#include "cpu.hpp"
#include "support/catch.hpp"
#include "swm/measures.hpp"

using namespace swm;

TEST_CASE("the elementary functions agree with the C library") {
  for (int step = -200; step <= 200; ++step) {
    const double x = 0.037 * step;
    CHECK(std::abs(sine(x) - std::sin(x)) < 3e-16);
    CHECK(std::abs(cosine(x) - std::cos(x)) < 3e-16);
    CHECK(std::abs(exponential(50 * x) / std::exp(50 * x) - 1) < 5e-16);
  }
}

TEST_CASE("BF16 rounding keeps 8 bits and ties go to even") {
  CHECK(round_to_bf16(257) == 256);
  CHECK(round_to_bf16(259) == 260);
  CHECK(round_to_bf16(-257.01F) == -258);
  CHECK(round_to_bf16(std::numbers::pi_v<float>) == 3.140625F);
}

TEST_CASE("the Gaussian grids are the usual ones") {
  CHECK(Sphere(31).columns() == 96);
  CHECK(Sphere(255).columns() == 768);
  const Sphere t42(42);
  CHECK(t42.rows() == 64);
  CHECK(t42.grid().latitudes[0] * 180 / std::numbers::pi == Approx(87.8637988392326).epsilon(1e-13));
}

TEST_CASE("the transform gives spherical harmonics and takes them back") {
  // Between them, their rows need every radix.
  const Sphere sphere(GENERATE(5, 10, 17));
  Transform<Cpu, Fp64> to_grid(sphere, 1, Direction::to_grid);
  Transform<Cpu, Fp64> to_spectrum(sphere, 1, Direction::to_spectrum);
  ensign::Random random(1);
  std::vector<double> coefficients(2 * sphere.modes());
  std::vector<double> expected(sphere.grid().values.size());
  const auto point = [&](int i, int j) { return i * sphere.hemisphere_rows() + j; };
  for (int m = 0; m <= sphere.truncation(); ++m) {
    for (int n = m; n <= sphere.truncation(); ++n) {
      const Complex<double> amplitude{random.symmetric(), m == 0 ? 0 : random.symmetric()};
      complex_rows(coefficients.data(), 1).set(sphere.mode(m, n), 0, amplitude);
      const double scale =
          (m == 0 ? 1 : 2) * std::sqrt((2 * n + 1) * std::tgamma(n - m + 1) / std::tgamma(n + m + 1));
      for (int i = 0; i < sphere.meridians(); ++i) {
        const double phase = m * sphere.grid().longitudes[i % sphere.columns()];
        for (int j = 0; j < sphere.hemisphere_rows(); ++j) {
          const double shape = std::assoc_legendre(n, m, std::sin(sphere.grid().latitudes[sphere.row(i, j)]));
          expected[point(i, j)] +=
              scale * shape * (amplitude.re * std::cos(phase) - amplitude.im * std::sin(phase));
        }
      }
    }
  }

  std::ranges::copy(coefficients, to_grid.spectrum().data);
  to_grid.run();
  CHECK(relative_distance({to_grid.grids().data, to_grid.grids().data + expected.size()}, expected) < 1e-13);

  std::ranges::copy(expected, to_spectrum.grids().data);
  to_spectrum.run();
  const double* back = to_spectrum.spectrum().data;
  CHECK(relative_distance({back, back + coefficients.size()}, coefficients) < 1e-13);
}
