#pragma once

#include <mutex>

namespace ensign {

/// netCDF-C and HDF5 are not thread-safe: hold this round every call to either. It is recursive.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_netcdf();

}  // namespace ensign
