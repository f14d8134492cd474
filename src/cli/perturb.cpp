#include "ensign/perturb.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_perturb(Command& command) {
  auto& options = command.options<PerturbOptions>();
  command.purpose = "Write a perturbed copy of a NetCDF initial state";
  command.details =
      "Each value x becomes x * (1 + A*u), with u uniform in [-1, 1). Missing values and everything else "
      "stay "
      "as they are, and a seed gives the same values on every platform.";
  command.examples = {"ensign perturb init.nc -o member7.nc --seed 7 --amplitude 1e-4 --vars theta"};
  command.option("IN", options.input, "The initial state").required();
  command.option("-o,--output OUT", options.output, "The copy to write").required();
  command.option("--seed N", options.seed, "From 1 to 2147483647").required();
  command.option("--amplitude A", options.amplitude, "The perturbation's relative size").required();
  command.option("--variables,--vars V,...", options.variables, "The variables to perturb")
      .commas()
      .required();
  command.run = [&options] { return perturb(options); };
}

}  // namespace ensign::cli
