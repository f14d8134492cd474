#include "ensign/inspect.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_inspect(Command& command) {
  auto& options = command.options<InspectOptions>();
  command.purpose = "Show what ensign understands of a file";
  command.details =
      "Lists the variables with their ranges, grids, weights, levels, times and members, and what ensign "
      "would leave out and why. Several paths are read as one dataset.";
  command.examples = {"ensign inspect era5.zarr", "ensign inspect 'run/atm_*.nc' --grid icon_grid.nc"};
  command
      .option("PATH", options.paths, "NetCDF or GRIB files, a Zarr store or its URL, a directory or a glob")
      .required();
  command.option("--grid FILE", options.grid_file, "A file with the cells' positions and areas");
  command
      .option("--ranges WHICH", options.ranges,
              "Read all values for their ranges; auto does unless there are very many")
      .choices({"auto", "all", "none"});
  command.run = [&options] { return inspect(options); };
}

}  // namespace ensign::cli
