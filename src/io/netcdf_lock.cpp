#include "io/netcdf_lock.hpp"

#include <hdf5.h>

namespace ensign {

std::unique_lock<std::recursive_mutex> lock_netcdf() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // netCDF-C silences HDF5's error traces only in the thread that calls it first.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

}  // namespace ensign
