add_executable(cli_stand_in stand_in.cpp)
ensign_configure(cli_stand_in)
target_compile_options(cli_stand_in PRIVATE -O0)
target_link_libraries(cli_stand_in PRIVATE cli_frame)
set_target_properties(cli_stand_in PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

ensign_tests(jobs SOURCES frame_test.cpp)
target_compile_definitions(jobs_tests PRIVATE CLI_STAND_IN="$<TARGET_FILE:cli_stand_in>")
add_dependencies(jobs_tests cli_stand_in)
