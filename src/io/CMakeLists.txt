ensign_part(io SOURCES
  limits.cpp
  netcdf_file.cpp
  netcdf_lock.cpp
  time_steps.cpp
  LIBRARIES PkgConfig::netcdf PkgConfig::hdf5)
