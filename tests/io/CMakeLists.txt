ensign_tests(parts SOURCES
  axes_test.cpp
  fuzz_target.cpp
  fuzz_test.cpp
  grib_test.cpp
  grids_test.cpp
  http_test.cpp
  inspect_test.cpp
  netcdf_test.cpp
  zarr_test.cpp)
target_compile_definitions(parts_tests PRIVATE IO_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}")

# For ci/fuzz, which gives the compiler's flags. It links only the parts that it needs instrumented.
if(ENSIGN_FUZZ)
  add_executable(io_fuzzer fuzz_target.cpp)
  target_include_directories(io_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(io_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(io_fuzzer PRIVATE ensign_headers ensign_base ensign_compute ensign_io ensign_io_raw)
endif()
