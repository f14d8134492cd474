ensign_tests(io SOURCES
  axes_test.cpp
  fuzz_target.cpp
  fuzz_test.cpp
  grib_test.cpp
  grids_test.cpp
  http_test.cpp
  inspect_test.cpp
  netcdf_test.cpp
  zarr_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(io_tests PRIVATE IO_TEST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(io_tests ensign_cli)

# For ci/fuzz, which gives the compiler's flags. It links only the parts that it needs instrumented.
if(ENSIGN_FUZZ)
  add_executable(io_fuzzer fuzz_target.cpp)
  target_include_directories(io_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(io_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(io_fuzzer PRIVATE ensign_headers ensign_core ensign_compute ensign_grid ensign_io ensign_io_raw)
endif()
