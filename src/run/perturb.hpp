#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ensign {

struct Perturbation {
  std::int32_t seed = 1;
  double amplitude = 0;
  std::vector<std::string> variables;  // "theta", or "group/theta"
};

struct PerturbedVariable {
  std::string name;
  std::size_t valid = 0;  // the values that are not missing
  std::size_t changed = 0;
};

/// Copies a NetCDF file, with each valid x of the variables replaced by x * (1 + amplitude * u). The nth
/// value in storage order takes the nth `symmetric()` of Random(seed, the variable's name), missing or not.
/// Rejects a variable in which nothing changes.
std::vector<PerturbedVariable> write_perturbed(const std::filesystem::path& input,
                                               const std::filesystem::path& output,
                                               const Perturbation& perturbation);

}  // namespace ensign
