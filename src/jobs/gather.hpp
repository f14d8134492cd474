#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compute/comm.hpp"
#include "features/reduce.hpp"

namespace ensign {

/// Reduces each run of the paths, side by side, and hands them to `take` in order. Only a few are held at
/// a time. A PyCECT file gives its runs as they are.
void reduce_runs(const Comm& comm, const std::vector<std::string>& paths, const OpenOptions& options,
                 const Selection& selection, const std::function<void(const Reduction&)>& take);

}  // namespace ensign
