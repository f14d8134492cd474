#pragma once

#include <optional>
#include <string>

#include "core/time.hpp"
#include "model.hpp"

namespace swm {

/// An initial state, with the time and the pressure level that it stands for, where those are known.
struct Analysis {
  State state;
  std::optional<ensign::DateTime> time;
  std::optional<double> level;  // hPa
};

/// Balances the vorticity in a file, or failing that its wind. `time` and `level` pick a field where the file
/// has such an axis, and only label it where it has none.
Analysis read_analysis(const Sphere& sphere, const std::string& path, std::optional<ensign::DateTime> time,
                       std::optional<double> level);

}  // namespace swm
