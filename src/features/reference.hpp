#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "features/ensemble.hpp"

namespace ensign {

/// What the tolerance rule needs.
struct ToleranceBaseline {
  Layout layout;
  std::vector<double> unperturbed;       // by feature
  std::vector<double> largest_distance;  // of any member from the unperturbed run
};

/// How ensign ran the members.
struct EnsembleRecipe {
  std::string build;
  std::string precision;
  double amplitude = 0;
  std::int64_t seed = 0;
  std::vector<std::int32_t> seeds;  // by member
  std::vector<double> seconds;      // by member
  std::string initial_state;        // its checksum; empty without one
  std::string perturbed_variables;
};

/// The accepted baseline.
struct Reference {
  enum class Origin { ensign, pycect, pycect_cam, pycect_mpas };
  std::string name;  // for messages
  Origin origin = Origin::ensign;
  Ensemble members;
  std::optional<EnsembleRecipe> recipe;  // absent where it was made from existing output
  std::optional<ToleranceBaseline> tolerance;
  std::map<std::string, std::string> provenance;
  std::vector<std::string> history;     // a dated line for each time that it was made, replaced or grown
  std::vector<std::size_t> grid_sizes;  // all that a PyCECT summary says of its grids
};

/// Reads an ensign reference or a PyCECT summary.
Reference read_reference(const std::filesystem::path& path);

/// The file appears whole or not at all. docs/formats.md describes it.
void write_reference(const std::filesystem::path& path, const Reference& reference);

}  // namespace ensign
