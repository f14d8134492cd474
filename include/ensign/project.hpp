#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "ensign/report.hpp"

namespace ensign {

struct ProjectOptions {
  std::filesystem::path timings;  // a CSV with the columns nodes and seconds
  std::size_t nodes = 0;
  std::optional<double> deadline_s;  // without one, nothing is judged
};

/// Projects the run time at a node count from timings at others. docs/run-times.md has the method.
ENSIGN_API Report project(const ProjectOptions& options);

}  // namespace ensign
