find_package(Catch2 REQUIRED)
include(Catch)

add_subdirectory(support)

# A test program whose cases each become a CTest test: ensign_tests(NAME SOURCES file... [LIBRARIES target...])
function(ensign_tests name)
  cmake_parse_arguments(tests "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_tests ${tests_SOURCES})
  ensign_configure(${name}_tests)
  # Test bodies are mostly macros: optimising them costs minutes and gains nothing.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE test_support ${tests_LIBRARIES})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endfunction()

add_subdirectory(swm)
add_subdirectory(ranks)
add_subdirectory(probe)
add_subdirectory(cli)
add_subdirectory(core)
add_subdirectory(compute)
add_subdirectory(report)
