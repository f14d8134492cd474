add_executable(cli_stand_in stand_in.cpp)
ensign_configure(cli_stand_in)
target_compile_options(cli_stand_in PRIVATE -O0)
target_link_libraries(cli_stand_in PRIVATE cli_frame)
set_target_properties(cli_stand_in PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

ensign_tests(cli SOURCES frame_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE STAND_IN="$<TARGET_FILE:cli_stand_in>")
add_dependencies(cli_tests cli_stand_in ensign_cli)
