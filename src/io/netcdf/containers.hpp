#pragma once

#include <memory>

#include "io/raw/input_file.hpp"
#include "io/raw/raw_file.hpp"

namespace ensign {

/// CDF-1, CDF-2 and CDF-5, read without a library or a lock.
RawFile open_classic_netcdf(const std::shared_ptr<const InputFile>& file);

/// NetCDF-4, read as the HDF5 file that it is, so that values can be decoded outside the lock.
RawFile open_netcdf4(const std::shared_ptr<const InputFile>& file);

/// Rejects a truncated or damaged one.
void require_openable_hdf5(const std::shared_ptr<const InputFile>& file);

}  // namespace ensign
