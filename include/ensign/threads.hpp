#pragma once

#include "ensign/api.hpp"

namespace ensign {

/// Sets how many threads later jobs use; 0 means one per core. No result depends on it.
ENSIGN_API void set_threads(int count);

}  // namespace ensign
