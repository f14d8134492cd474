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

}  // namespace swm
