#include "ensign/score.hpp"

#include "cli/scoring_options.hpp"
#include "jobs/shared_jobs.hpp"

namespace ensign::cli {

void declare_score(Command& command) {
  auto& options = command.options<ScoreOptions>();
  command.purpose = "Score forecasts against a truth: RMSE, ACC, CRPS and more";
  command.details =
      "Fields are matched by what they measure, by level and by valid time; units and grids are converted, "
      "and "
      "the report lists how. Sums kept with --save-sums can be merged and cut later without the fields.";
  command.examples = {
      "ensign score --forecast runs/*.nc --truth era5.zarr --climatology clim.nc --regions global,nh",
      "ensign score --forecast ens.grib --members 1-9 --truth ens.grib --truth-member 0",
      "ensign score --sums djf.nc mam.nc --csv scores.csv"};
  command.option("--sums,--forecast PATH", options.forecast, "The forecasts, or files of their sums")
      .required();
  declare_scoring_options(command, options.setup);
  command.option("--period PERIOD", options.period, "Only the starts in DJF, MAM, JJA, SON or FROM/TO");
  command.option("--save-sums FILE", options.save_sums, "Keep the partial sums in this NetCDF file");
  command.run_shared = [&options](const Comm& comm) { return score(options, comm); };
}

}  // namespace ensign::cli
