#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "forecast.hpp"

namespace {

void add_flags(CLI::App& app, swm::Options& options) {
  app.option_defaults()->always_capture_default();
  auto* out = app.add_option("-o,--out", options.out, "The NetCDF file to write");
  app.add_option("--record", options.record,
                 "Write no fields, but this file of their sums, through ensign's recorder")
      ->excludes(out);
  app.add_option("--device", options.device, "Where to compute")->check(CLI::IsMember({"cpu", "cuda"}));
  app.add_option("--precision", options.precision,
                 "bf16 is fp32 with BF16 operands in the Legendre transforms")
      ->check(CLI::IsMember({"fp64", "fp32", "bf16"}));
  app.add_flag("--dither", options.dither,
               "With bf16, round differently for each seed, so that the errors average out");
  app.add_flag("--fma", options.fma,
               "On the CPU, fuse multiply-adds and reorder sums, which changes only the rounding");
  app.add_option("--truncation", options.truncation, "The highest degree of the spherical harmonics");
  app.add_option("--dt", options.dt, "The time step in seconds [1200, less above T47]");
  app.add_option("--hours", options.hours, "The length of the run, whose end is always written [6]");
  app.add_option("--output-hours", options.output_hours, "Hours to write, such as 24,72,120")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--output-steps", options.output_steps, "Time steps to write, such as 1,2,4,12")
      ->delimiter(',')
      ->default_str("");
  app.add_option("--output-every", options.output_every,
                 "Also write hour 0, and each multiple of this many hours");

  auto* init =
      app.add_option("--init", options.init, "Start from the vorticity or wind in this file or store");
  app.add_option("--case", options.initial_case, "A built-in initial state")
      ->check(CLI::IsMember({"jet", "williamson2"}))
      ->excludes(init);
  app.add_option("--start", options.start, "The initial time, such as 2025-12-01T00:00:00Z");
  app.add_option("--level", options.level, "The pressure level to start from, in hPa");
  app.add_option("--seed", options.seed, "The seed of the perturbation and the dither");
  app.add_option("--amplitude", options.amplitude, "The relative size of the perturbation of the depth");

  app.add_option("--diffusion", options.diffusion, "A factor on the hyperdiffusion");
  app.add_option("--bug", options.bug, "A planted bug: none, off-by-one, rotation, leak or local");
  app.set_version_flag("--version", "ensign-swm " SWM_VERSION);
  app.footer("Example:\n  ensign-swm --seed 7 --amplitude 1e-4 --precision bf16 --out member.nc");
}

int run(int argc, char** argv) {
  CLI::App app("A global spectral shallow-water model, the example that comes with ensign.", "ensign-swm");
  swm::Options options;
  add_flags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  std::puts(swm::run_forecast(options).c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ensign-swm: %s\n", error.what());
    return 2;
  }
}
