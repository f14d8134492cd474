#include <map>
#include <string>

#include "toy/toy_run.hpp"

// Writes a ToyRun to out.nc, from arguments such as seed=3 shift=20.
int main(int argc, char** argv) {
  ToyRun run;
  std::map<std::string, double> given;
  for (int index = 1; index < argc; ++index) {
    const std::string argument = argv[index];
    const auto equals = argument.find('=');
    given[argument.substr(0, equals)] = std::stod(argument.substr(equals + 1));
  }
  run.seed = static_cast<std::uint64_t>(given["seed"]);
  run.amplitude = given["amplitude"];
  run.shift = given["shift"];
  run.leak = given["leak"];
  run.poison = given["poison"];
  run.floats = given["floats"] != 0;
  if (given.contains("hours")) run.hours = static_cast<int>(given["hours"]);
  run.write("out.nc");
}
