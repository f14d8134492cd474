if(ENSIGN_HAS_ECCODES)
  set(grib_sources grib/grib_file.cpp grib/message.cpp)
  set(grib_library ${ECCODES_LIBRARY})
else()
  set(grib_sources grib/without_eccodes.cpp)
endif()

ensign_part(io SOURCES
  cf/catalogue.cpp
  cf/field_reader.cpp
  cf/horizontal.cpp
  cf/interpret.cpp
  cf/labels.cpp
  cf/time_axis.cpp
  cf/time_sources.cpp
  cf/time_units.cpp
  dataset.cpp
  forecast_starts.cpp
  grib/framing.cpp
  grid_file.cpp
  grid_parts.cpp
  join.cpp
  limits.cpp
  netcdf/classic_file.cpp
  netcdf/classic_header.cpp
  netcdf/hdf5_source.cpp
  netcdf/hdf5_values.cpp
  netcdf/netcdf4_file.cpp
  netcdf_file.cpp
  netcdf_lock.cpp
  paths.cpp
  sniff.cpp
  time_steps.cpp
  zarr/array_metadata.cpp
  zarr/disk_cache.cpp
  zarr/http.cpp
  zarr/http_store.cpp
  zarr/metadata.cpp
  zarr/store.cpp
  zarr/zarr_file.cpp
  ${grib_sources}
  LIBRARIES PkgConfig::netcdf PkgConfig::hdf5 PkgConfig::curl nlohmann_json::nlohmann_json ${grib_library})
if(ENSIGN_HAS_ECCODES)
  target_include_directories(ensign_io SYSTEM PRIVATE ${ECCODES_INCLUDE_DIR})
endif()

# What every value passes through.
ensign_part(io_raw SOURCES
  cf/unpacking.cpp
  raw/boxes.cpp
  raw/cache.cpp
  raw/codecs.cpp
  raw/input_file.cpp
  raw/raw_file.cpp
  raw/scratch_bytes.cpp
  LIBRARIES PkgConfig::blosc PkgConfig::deflate PkgConfig::zstd PkgConfig::lz4 Boost::headers)
target_compile_options(ensign_io_raw PRIVATE $<$<CONFIG:Release>:-O3> -fno-trapping-math)
