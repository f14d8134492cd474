#include "ensign/climatology.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_climatology(Command& command) {
  auto& options = command.options<ClimatologyOptions>();
  command.purpose = "Make a climatology by day of year and hour from a series of analyses";
  command.details =
      "The method and the file's layout are WeatherBench 2's. Memory does not grow with the series.";
  command.examples = {
      "ensign climatology era5.zarr -o clim.nc --variables z,t --levels 500,850 --period "
      "1990-01-01/2019-12-31"};
  command.option("PATH", options.series, "The series: files, directories, globs or URLs").required();
  command.option("-o,--output FILE", options.output, "The NetCDF file to write").required();
  command.option("--vars,--variables NAME", options.variables, "Names or patterns; by default all").commas();
  command.option("--levels LEVEL", options.levels, "Levels, pressures in hPa; by default all").commas();
  command.option("--hours HOUR", options.hours, "Hours of the day; by default all").commas();
  command.option("--period FROM/TO", options.period, "The days to average; by default all");
  command.option("--window DAYS", options.window_days, "The width of the triangular window");
  command.option("--grid FILE", options.grid_file, "Cell positions and areas for files that lack them");
  command.run = [&options] { return climatology(options); };
}

}  // namespace ensign::cli
