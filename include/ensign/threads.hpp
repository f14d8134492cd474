#pragma once

namespace ensign {

/// Sets how many threads later jobs use; 0 means one per core. No result depends on it.
void set_threads(int count);

}  // namespace ensign
