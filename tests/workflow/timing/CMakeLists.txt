ensign_tests(timing SOURCES project_test.cpp run_times_test.cpp)
add_dependencies(timing_tests ensign_cli)
