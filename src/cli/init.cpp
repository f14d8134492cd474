#include "ensign/init.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_init(Command& command) {
  auto& options = command.options<InitOptions>();
  command.purpose = "Write a commented ensign.toml";
  command.details =
      "The swm template runs as it is, on the example model. The others are starting points for your own. An "
      "existing config is never overwritten.";
  command.examples = {"ensign init demo && ensign verify demo",
                      "ensign init demo --era5 era5.zarr --climatology climatology.nc",
                      "ensign init gate --template generic"};
  command.option("DIR", options.directory, "Where to write it").required();
  command.option("--template NAME", options.template_name, "The model to write it for")
      .choices({"swm", "generic", "cesm", "mpas", "icon", "python"});
  command.option("--era5 PATH", options.era5, "ERA5 to score forecasts against");
  command.option("--climatology PATH", options.climatology, "A climatology, for the anomaly correlation");
  command.run = [&options] { return init(options); };
}

}  // namespace ensign::cli
