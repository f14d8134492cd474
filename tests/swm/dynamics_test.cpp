#include <numbers>

#include "bugs.hpp"
#include "compute/gpu.hpp"
#include "compute/instruction_set.hpp"
#include "initial.hpp"
#include "support/catch.hpp"
#include "swm/measures.hpp"

using namespace swm;

namespace {

constexpr long steps_a_day = 72;

State advanced(const Sphere& sphere, State state, long steps, const Physics& physics = {},
               Arithmetic arithmetic = Arithmetic::fp64, decltype(cpu_model)* device = cpu_model) {
  device(sphere, physics, arithmetic)->advance(state, steps, 1200);
  return state;
}

double depth_at(const Point& point) {
  return point.depth;
}

double energy_at(const Point& point) {
  return point.depth * (point.u * point.u + point.v * point.v) / 2 +
         gravity * std::pow(point.depth - 3000, 2) / 2;
}

/// The relative distances of three fields on the grid, added up.
double distance_between(const Sphere& sphere, const State& state, const State& reference) {
  const auto field_of = [&](const State& of, double Point::*field) {
    std::vector<double> values;
    for (const Point& point : grid_points(sphere, of)) values.push_back(point.*field);
    return values;
  };
  double distance = 0;
  for (const auto field : {&Point::depth, &Point::u, &Point::vorticity}) {
    distance += relative_distance(field_of(state, field), field_of(reference, field));
  }
  return distance;
}

}  // namespace

TEST_CASE("Williamson's test 2 stays steady for five days") {
  const auto [arithmetic, tolerance] = GENERATE(table<Arithmetic, double>(
      {{Arithmetic::fp64, 1e-12}, {Arithmetic::fp32, 1e-4}, {Arithmetic::bf16, 5e-2}}));
  const Sphere sphere(21);
  const State state = advanced(sphere, williamson2(sphere), 5 * steps_a_day, {.diffusion = 0}, arithmetic);
  const double speed = 38.61068276698372;  // once round in 12 days
  const auto depth = [&](double latitude, double) {
    return (2.94e4 - (6.37122e6 * 7.292e-5 * speed + speed * speed / 2) * std::pow(std::sin(latitude), 2)) /
           9.80616;
  };
  CHECK(largest_error(sphere, state, &Point::depth, depth) < 3000 * tolerance);
  CHECK(largest_error(sphere, state, &Point::u, [&](double latitude, double) {
          return speed * std::cos(latitude);
        }) < speed * tolerance);
  CHECK(largest_error(sphere, state, &Point::v, [](double, double) { return 0; }) < speed * tolerance);
}

TEST_CASE("a small gravity wave has its frequency and damping") {
  const Sphere sphere(21);
  State state(sphere);
  const int mode = sphere.mode(3, 7);
  state.spectrum().set(mode, State::geopotential, {1e-3, 0});
  state = advanced(sphere, state, 18, {.diffusion = 1e-3, .rotation = 0});
  const double frequency = std::sqrt(9.80616 * 3000 * 7 * 8) / 6.37122e6;
  const double damping = 1e-3 * (56.0 * 56 - 4) / (462.0 * 462 - 4);
  CHECK(state.spectrum().get(mode, State::geopotential).re ==
        Approx(1e-3 * std::cos(frequency * 21600) * std::exp(-damping * 21600)).epsilon(1e-3));
}

TEST_CASE("the jet breaks into waves and conserves mass and energy") {
  const Sphere sphere(31);
  const State start = unstable_jet(sphere, 0);
  const State day3 = advanced(sphere, start, 3 * steps_a_day, {.diffusion = 0});
  CHECK(largest_error(sphere, day3, &Point::v, [](double, double) { return 0; }) > 10);
  CHECK(area_mean(sphere, day3, depth_at) == Approx(area_mean(sphere, start, depth_at)).epsilon(1e-13));
  CHECK(area_mean(sphere, day3, energy_at) == Approx(area_mean(sphere, start, energy_at)).epsilon(1e-4));
  CHECK(area_mean(sphere, advanced(sphere, start, 18), energy_at) <
        0.999 * area_mean(sphere, start, energy_at));
}

TEST_CASE("only the leak changes the mass") {
  const Sphere sphere(21);
  const State start = unstable_jet(sphere, 0);
  const State sound = advanced(sphere, start, 18);
  for (const std::string bug : {"off-by-one", "rotation", "leak", "local"}) {
    CAPTURE(bug);
    Physics physics;
    plant_bug(bug, sphere, physics);
    const State spoiled = advanced(sphere, start, 18, physics);
    CHECK(distance_between(sphere, spoiled, sound) > 1e-6);
    CHECK(area_mean(sphere, start, depth_at) - area_mean(sphere, spoiled, depth_at) ==
          Approx(bug == "leak" ? 3000 * 0.02 / 4 : 0).margin(1e-9));
  }
}

TEST_CASE("a balanced start has the height of a Rossby-Haurwitz wave") {
  // Williamson's test 6, whose height is in nonlinear balance.
  constexpr double a = 6.37122e6;
  constexpr double rate = 7.848e-6;
  constexpr double omega = 7.292e-5;
  const Sphere sphere(21);
  Map u = sphere.grid();
  Map v = u;
  for (std::size_t cell = 0; cell < u.values.size(); ++cell) {
    const double c = std::cos(u.latitudes[cell / sphere.columns()]);
    const double s = std::sin(u.latitudes[cell / sphere.columns()]);
    const double phase = 4 * u.longitudes[cell % sphere.columns()];
    u.values[cell] = a * rate * (c + c * c * c * (4 * s * s - c * c) * std::cos(phase));
    v.values[cell] = -4 * a * rate * c * c * c * s * std::sin(phase);
  }
  const auto height = [&](double latitude, double longitude) {
    const double c2 = std::pow(std::cos(latitude), 2);
    const double zonal =
        rate / 2 * (2 * omega + rate) * c2 + rate * rate / 4 * std::pow(c2, 3) * (5 * c2 * c2 + 26 * c2 - 32);
    const double wave = 2 * (omega + rate) * rate / 30 * c2 * c2 * (26 - 25 * c2);
    const double overtone = rate * rate / 4 * std::pow(c2, 4) * (5 * c2 - 6);
    return a * a * (zonal + wave * std::cos(4 * longitude) + overtone * std::cos(8 * longitude)) / gravity;
  };
  const State state = balanced_state(sphere, u, v);
  const double offset = grid_points(sphere, state)[0].depth - height(u.latitudes[0], 0);
  CHECK(largest_error(sphere, state, &Point::depth,
                      [&](double y, double x) { return height(y, x) + offset; }) < 1e-8);
  CHECK(area_mean(sphere, state, depth_at) == Approx(3000).epsilon(1e-13));
}

TEST_CASE("lower precisions differ by about their rounding") {
  const Sphere sphere(31);
  const State start = unstable_jet(sphere, 0);
  const State exact = advanced(sphere, start, 18);
  const double fp32 = distance_between(sphere, advanced(sphere, start, 18, {}, Arithmetic::fp32), exact);
  const double bf16 = distance_between(sphere, advanced(sphere, start, 18, {}, Arithmetic::bf16), exact);
  CHECK((fp32 > 0x1p-24 / 10 && fp32 < 0x1p-24 * 100));
  CHECK((bf16 > 0x1p-8 / 10 && bf16 < 0x1p-8 * 10));
}

TEST_CASE("every instruction set gives the same bits") {
  const Arithmetic arithmetic = GENERATE(Arithmetic::fp64, Arithmetic::fp32, Arithmetic::bf16);
  const Sphere sphere(17);
  const State widest = advanced(sphere, unstable_jet(sphere, 5), 6, {}, arithmetic);
  for (const ensign::InstructionSet set : ensign::available_instruction_sets()) {
    ensign::use_instruction_set(set);
    CHECK((advanced(sphere, unstable_jet(sphere, 5), 6, {}, arithmetic).values == widest.values));
  }
}

TEST_CASE("the GPU agrees with the CPU in each precision") {
  SKIP_UNLESS(ensign::gpu_count() > 0, "needs a GPU");
  // Rows and degrees that fill no tile, and some that need several.
  const Sphere sphere(GENERATE(10, 31, 47));
  const State start = unstable_jet(sphere, 0);
  const auto gap = [&](long steps, Arithmetic on_gpu, Arithmetic on_cpu) {
    return distance_between(sphere, advanced(sphere, start, steps, {}, on_gpu, cuda_model),
                            advanced(sphere, start, steps, {}, on_cpu));
  };
  CHECK(gap(18, Arithmetic::fp64, Arithmetic::fp64) < 1e-13);
  CHECK(gap(18, Arithmetic::fp32, Arithmetic::fp32) < 1e-5);
  // A last bit of FP32 can tip an operand to the next BF16 value, so the two drift apart.
  CHECK(gap(1, Arithmetic::bf16, Arithmetic::bf16) < gap(1, Arithmetic::bf16, Arithmetic::fp32) / 5);
  CHECK(gap(18, Arithmetic::bf16, Arithmetic::bf16) < gap(18, Arithmetic::bf16, Arithmetic::fp32));
}
