#include <numbers>
#include <numeric>

#include "bugs.hpp"
#include "compute/gpu.hpp"
#include "compute/instruction_set.hpp"
#include "cpu.hpp"
#include "initial.hpp"
#include "support/catch.hpp"
#include "swm/measures.hpp"
#include "transform.hpp"

using namespace swm;

namespace {

constexpr long steps_a_day = 72;

State advanced(const Sphere& sphere, State state, long steps, const Physics& physics = {},
               Arithmetic arithmetic = Arithmetic::fp64, decltype(cpu_model)* device = cpu_model,
               const Rounding& rounding = {}) {
  device(sphere, physics, arithmetic, rounding)->advance(state, steps, 1200);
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

/// Of one field's spectrum.
std::vector<double> difference(const Sphere& sphere, const State& state, const State& from,
                               State::Field field) {
  std::vector<double> values;
  for (int k = 0; k < sphere.modes(); ++k) {
    const auto change = state.spectrum().get(k, field) - from.spectrum().get(k, field);
    values.insert(values.end(), {change.re, change.im});
  }
  return values;
}

double dot(const std::vector<double>& left, const std::vector<double>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// By field, the size of the members' mean BF16 error over that of one member's: 1 if all have the same
/// error, and about 1 / sqrt(members) if the errors are independent and unbiased.
std::vector<double> shared_errors(int members, bool dither, decltype(cpu_model)* device) {
  const Sphere sphere(21);
  const State jet = unstable_jet(sphere, 0);
  std::vector sums(State::fields, std::vector<double>(2 * sphere.modes()));
  std::vector<double> squares(State::fields);
  for (int seed = 1; seed <= members; ++seed) {
    State start = jet;
    perturb_depth(sphere, start, seed, 1e-4);
    const Rounding rounding = dither ? Rounding{.dither_seed = seed} : Rounding{};
    const State rounded = advanced(sphere, start, 2, {}, Arithmetic::bf16, device, rounding);
    const State exact = advanced(sphere, start, 2);
    for (const State::Field field : {State::vorticity, State::divergence, State::geopotential}) {
      const auto error = difference(sphere, rounded, exact, field);
      std::ranges::transform(sums[field], error, sums[field].begin(), std::plus{});
      squares[field] += dot(error, error);
    }
  }
  std::vector<double> shares(State::fields);
  for (int field = 0; field < State::fields; ++field)
    shares[field] = std::sqrt(dot(sums[field], sums[field]) / (members * squares[field]));
  return shares;
}

void check_dither_averages_out(decltype(cpu_model)* device) {
  for (const double share : shared_errors(8, false, device)) CHECK(share > 0.9);
  for (const double share : shared_errors(64, true, device)) CHECK(share < 2 / std::sqrt(64));
}

/// Each bug's first step must hold the change that the bug makes in FP64 on the CPU, whatever rounding adds.
void check_bugs_act_at_once(decltype(cpu_model)* device) {
  const Sphere sphere(31);
  const State start = unstable_jet(sphere, 0);
  for (const auto& [bug, spoiled_field] : {std::pair{"off-by-one", State::vorticity},
                                           {"rotation", State::divergence},
                                           {"leak", State::geopotential},
                                           {"local", State::geopotential}}) {
    const State::Field field = spoiled_field;
    Physics physics;
    plant_bug(bug, sphere, physics);
    const auto effect = [&](Arithmetic arithmetic, decltype(cpu_model)* on) {
      return difference(sphere, advanced(sphere, start, 1, physics, arithmetic, on),
                        advanced(sphere, start, 1, {}, arithmetic, on), field);
    };
    const auto exact = effect(Arithmetic::fp64, cpu_model);
    for (const Arithmetic arithmetic : {Arithmetic::fp64, Arithmetic::fp32, Arithmetic::bf16}) {
      INFO(bug);
      CAPTURE(arithmetic);
      CHECK(dot(effect(arithmetic, device), exact) / dot(exact, exact) ==
            Approx(1).margin(arithmetic == Arithmetic::bf16 ? 0.3 : 0.01));
    }
  }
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

TEST_CASE("each bug acts from the first step in each precision") {
  check_bugs_act_at_once(cpu_model);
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

TEST_CASE("dither averages out the BF16 error that members otherwise share") {
  check_dither_averages_out(cpu_model);
}

TEST_CASE("dither keeps the size of a member's BF16 error") {
  const Sphere sphere(21);
  const State start = unstable_jet(sphere, 0);
  const State dithered = advanced(sphere, start, 2, {}, Arithmetic::bf16, cpu_model, {.dither_seed = 1});
  const double error = distance_between(sphere, dithered, advanced(sphere, start, 2));
  CHECK((error > 0x1p-8 / 10 && error < 0x1p-8 * 10));
}

TEST_CASE("dither scales a table once a run and an operand once a call") {
  // A type of its own, or the linker would give the model this file's unoptimised transforms.
  struct OwnCpu : Cpu {};
  // A constant field is one operand times one entry of the table, which is 1. Plain BF16 would give 256.
  const Sphere sphere(5);
  constexpr int calls = 64;
  constexpr int runs = 64;
  double bias = 0;
  double between_runs = 0;
  double between_calls = 0;
  for (int seed = 1; seed <= runs; ++seed) {
    Transform<OwnCpu, Bf16> to_grid(sphere, 1, Direction::to_grid, {.dither_seed = seed});
    std::vector<double> errors;
    for (int call = 0; call < calls; ++call) {
      to_grid.spectrum().set(0, 0, {257, 0});
      to_grid.run();
      errors.push_back(to_grid.grids()(0, 0, 0) / 257.0 - 1);
    }
    const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / calls;
    bias += mean / runs;
    between_runs += mean * mean / runs;
    between_calls += (dot(errors, errors) / calls - mean * mean) / runs;
  }
  // A cast of 2^u is off by a uniform share of its spacing of 2^-7, and the mean of 4^-u is 3 / (8 ln 2).
  const double one_cast = 0x1p-7 * std::sqrt(3 / (8 * std::numbers::ln2) / 12);
  CHECK(std::sqrt(between_calls) == Approx(one_cast).epsilon(0.05));
  CHECK(std::sqrt(between_runs) == Approx(one_cast).epsilon(0.25));
  CHECK(std::abs(bias) < 3 * one_cast / std::sqrt(runs));
}

TEST_CASE("a fused product keeps the bits that a plain one rounds away") {
  // The real part is (1 + 2^-13)(1 - 2^-13) - 1.
  const Complex<float> left{1 + 0x1p-13F, 1};
  const Complex<float> right{1 - 0x1p-13F, 1};
  CHECK(left.fused_times(right).re == -0x1p-26F);
  CHECK(left.fused_times(right).im == 2);
}

TEST_CASE("fma changes the first step by rounding alone") {
  // Rows of 16, 36 and 96 points.
  const Sphere sphere(GENERATE(5, 11, 31));
  const State start = unstable_jet(sphere, 0);
  // In BF16 a few operands tip to the next value, which is still far less than the rounding of them all.
  for (const auto& [arithmetic, most] : {std::pair{Arithmetic::fp64, 0x1p-53 * 100},
                                         {Arithmetic::fp32, 0x1p-24 * 100},
                                         {Arithmetic::bf16, 0x1p-8 / 100}}) {
    const double gap =
        distance_between(sphere, advanced(sphere, start, 1, {}, arithmetic, cpu_model, {.fma = true}),
                         advanced(sphere, start, 1, {}, arithmetic));
    CHECK(gap > 0);
    CHECK(gap < most);
  }
}

TEST_CASE("every instruction set gives the same bits") {
  const Arithmetic arithmetic = GENERATE(Arithmetic::fp64, Arithmetic::fp32, Arithmetic::bf16);
  const Rounding rounding = GENERATE(Rounding{}, Rounding{.dither_seed = 1, .fma = true});
  const Sphere sphere(17);
  const auto run = [&] {
    return advanced(sphere, unstable_jet(sphere, 5), 6, {}, arithmetic, cpu_model, rounding).values;
  };
  const std::vector<double> widest = run();
  for (const ensign::InstructionSet set : ensign::available_instruction_sets()) {
    ensign::use_instruction_set(set);
    CHECK((run() == widest));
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

TEST_CASE("the GPU dithers as the CPU does") {
  SKIP_UNLESS(ensign::gpu_count() > 0, "needs a GPU");
  const Sphere sphere(GENERATE(10, 31, 47));
  const State start = unstable_jet(sphere, 0);
  const auto dithered = [&](decltype(cpu_model)* device, std::uint64_t seed) {
    return advanced(sphere, start, 1, {}, Arithmetic::bf16, device, {.dither_seed = seed});
  };
  const State on_gpu = dithered(cuda_model, 1);
  CHECK(distance_between(sphere, on_gpu, dithered(cpu_model, 1)) <
        distance_between(sphere, on_gpu, dithered(cpu_model, 2)) / 5);
}

TEST_CASE("the GPU's dither averages out the BF16 error") {
  SKIP_UNLESS(ensign::gpu_count() > 0, "needs a GPU");
  check_dither_averages_out(cuda_model);
}

TEST_CASE("the GPU has each bug from the first step in each precision") {
  SKIP_UNLESS(ensign::gpu_count() > 0, "needs a GPU");
  check_bugs_act_at_once(cuda_model);
}
