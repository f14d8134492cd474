add_executable(ranks_stand_in stand_in.cpp)
ensign_configure(ranks_stand_in)
target_compile_options(ranks_stand_in PRIVATE -O0)
target_link_libraries(ranks_stand_in PRIVATE cli_frame)
set_target_properties(ranks_stand_in PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

ensign_tests(jobs SOURCES jobs_test.cpp ranks_test.cpp)
target_compile_definitions(jobs_tests PRIVATE RANKS_STAND_IN="$<TARGET_FILE:ranks_stand_in>")
add_dependencies(jobs_tests ranks_stand_in)
