#include "forecast.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "analysis.hpp"
#include "bugs.hpp"
#include "compute/gpu.hpp"
#include "core/error.hpp"
#include "features/recorded_file.hpp"
#include "initial.hpp"
#include "output.hpp"
#include "system/files.hpp"

namespace swm {
namespace {

constexpr ensign::DateTime default_start{2000, 1, 1};
constexpr double hour_seconds = 3600;
constexpr double most_hours = 1e6;

void require_range(const char* flag, double value, double least, double most) {
  if (value >= least && value <= most) return;
  ensign::reject(fmt::format("{} {}", flag, value), "out of range",
                 fmt::format("Give {:g} to {:g}", least, most));
}

void check_numbers(const Options& options) {
  require_range("--truncation", options.truncation, 5, 511);
  // ensign reads times to the second, and must tell one step from the next.
  require_range("--dt", options.dt.value_or(1), options.output_steps.empty() ? 0.1 : 1, 86400);
  require_range("--hours", options.hours.value_or(0), 0, most_hours);
  for (const double hours : options.output_hours)
    require_range("--output-hours", hours, 0, options.hours.value_or(most_hours));
  require_range("--output-every", options.output_every.value_or(1), 1e-3, most_hours);
  require_range("--level", options.level.value_or(1), 1e-3, 1100);
  require_range("--amplitude", options.amplitude, 0, 0.5);
  require_range("--diffusion", options.diffusion, 0, 1e3);
}

/// The longest step that divides an hour and keeps the fastest gravity wave stable, up to 1200 s.
double default_step(int truncation) {
  int seconds = std::min(1200, 57000 / truncation);
  while (3600 % seconds != 0) --seconds;
  return seconds;
}

long steps_in(double hours, double step_seconds) {
  const double steps = hours * hour_seconds / step_seconds;
  if (std::abs(steps - std::round(steps)) > 1e-6 || (hours > 0 && steps < 0.5)) {
    ensign::reject(fmt::format("{:g} hours", hours),
                   fmt::format("not a whole number of {:g} s steps", step_seconds),
                   "Change that time, or --dt");
  }
  return std::lround(steps);
}

std::set<long> output_steps(const Options& options, double step_seconds) {
  std::set<long> steps;
  for (const double hours : options.output_hours) steps.insert(steps_in(hours, step_seconds));
  for (const long step : options.output_steps) {
    const double last = options.hours ? static_cast<double>(steps_in(*options.hours, step_seconds))
                                      : std::floor(most_hours * hour_seconds / step_seconds);
    require_range("--output-steps", static_cast<double>(step), 0, last);
    steps.insert(step);
  }
  if (options.hours || steps.empty()) steps.insert(steps_in(options.hours.value_or(6), step_seconds));
  if (options.output_every) {
    const long interval = steps_in(*options.output_every, step_seconds);
    for (long step = 0; step < *steps.rbegin(); step += interval) steps.insert(step);
  }
  return steps;
}

Analysis initial_state(const Sphere& sphere, const Options& options) {
  const std::optional<ensign::DateTime> start = ensign::parse_time(options.start);
  if (!start && !options.start.empty()) {
    ensign::reject("--start " + options.start, "not a time", "Write it as in 2025-12-01T00:00:00Z");
  }
  if (!options.init.empty()) {
    ensign::protect_input(options.init, options.out);
    return read_analysis(sphere, options.init, start, options.level);
  }
  if (options.initial_case == "williamson2") return {williamson2(sphere), start, options.level};
  const auto variant = ensign::elapsed(default_start, start.value_or(default_start)).count();
  return {unstable_jet(sphere, variant), start, options.level};
}

/// Refuses a switch that would do nothing, since a twin test would then compare a build with itself.
Rounding chosen_rounding(const Options& options) {
  if (options.dither && options.precision != "bf16") {
    ensign::reject("--dither", fmt::format("--precision {} casts nothing to BF16", options.precision),
                   "Use --precision bf16, or leave out --dither");
  }
  if (options.fma && options.device != "cpu") {
    ensign::reject("--fma", "the GPU always fuses multiplies with adds",
                   "Use --device cpu, or leave out --fma");
  }
  return {.dither_seed = options.dither ? std::optional(options.seed) : std::nullopt, .fma = options.fma};
}

std::unique_ptr<Model> chosen_model(const Sphere& sphere, const Options& options) {
  Physics physics;
  physics.diffusion *= options.diffusion;
  plant_bug(options.bug, sphere, physics);
  const Arithmetic arithmetic = options.precision == "bf16"   ? Arithmetic::bf16
                                : options.precision == "fp32" ? Arithmetic::fp32
                                                              : Arithmetic::fp64;
  const Rounding rounding = chosen_rounding(options);
  if (ensign::parse_device(options.device) == ensign::DeviceChoice::cpu)
    return cpu_model(sphere, physics, arithmetic, rounding);
  if (const ensign::Gpu& gpu = ensign::survey_gpus().gpus.front();
      arithmetic == Arithmetic::bf16 && gpu.compute_capability < 80) {
    ensign::reject("--precision bf16", fmt::format("the {} has no BF16 tensor cores", gpu.name),
                   "Use --device cpu, which rounds alike");
  }
  return cuda_model(sphere, physics, arithmetic, rounding);
}

void require_stable(const std::vector<Point>& points, double hours) {
  // NaN fails this too.
  if (std::ranges::all_of(points,
                          [](const Point& point) { return std::abs(point.depth) < 100 * mean_depth; }))
    return;
  ensign::reject(fmt::format("hour {:g}", hours), "the model has blown up", "Try a shorter --dt");
}

}  // namespace

std::string run_forecast(const Options& options) {
  check_numbers(options);
  const double step_seconds = options.dt.value_or(default_step(options.truncation));
  const std::set<long> stops = output_steps(options, step_seconds);
  const Sphere sphere(options.truncation);
  const std::unique_ptr<Model> model = chosen_model(sphere, options);
  auto [state, start, level] = initial_state(sphere, options);
  perturb_depth(sphere, state, options.seed, options.amplitude);

  const std::string source =
      fmt::format("ensign-swm T{} {} {}", options.truncation, options.device, options.precision);
  const bool doubles = options.precision == "fp64";
  std::optional<Output> output;
  std::optional<ensign::Recorder> recorder;
  if (options.record.empty()) {
    output.emplace(options.out, sphere, OutputHeader{start.value_or(default_start), level, doubles, source});
  } else {
    ensign::prepare_recorded_file(options.record);
    recorder.emplace(options.record.string(), axes_of(sphere));
  }
  std::chrono::duration<double> stepping{};
  long done = 0;
  for (const long stop : stops) {
    const auto began = std::chrono::steady_clock::now();
    model->advance(state, stop - done, step_seconds);
    stepping += std::chrono::steady_clock::now() - began;
    done = stop;

    if (recorder)
      (options.device == "cpu" ? record_on_cpu : record_on_gpu)(sphere, state, doubles,
                                                                static_cast<std::size_t>(stop), *recorder);
    if (!output) continue;
    const double hours = static_cast<double>(stop) * step_seconds / hour_seconds;
    const std::vector<Point> points = grid_points(sphere, state);
    require_stable(points, hours);
    output->append(hours, points);
  }
  if (output) output->finish();
  if (recorder) recorder->finish().save(options.record);
  return fmt::format("{}: {} steps of {:g} s took {:.4f} s", source, done, step_seconds, stepping.count());
}

}  // namespace swm
