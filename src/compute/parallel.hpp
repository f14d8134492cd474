#pragma once

#include <cstddef>
#include <functional>

namespace ensign {

int thread_count();

/// Calls `task` for each index below `count`, in threads unless it is inside another such loop.
/// Of the exceptions thrown it rethrows the lowest index's, so that a message doesn't depend on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace ensign
