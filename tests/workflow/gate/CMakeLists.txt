ensign_tests(jobs SOURCES example_test.cpp reference_test.cpp verify_test.cpp)
target_compile_definitions(jobs_tests PRIVATE
  ENSIGN_TOY_MODEL="$<TARGET_FILE:toy_model>" ENSIGN_REFERENCES="${PROJECT_SOURCE_DIR}/reference_ensembles")
add_dependencies(jobs_tests toy_model)
