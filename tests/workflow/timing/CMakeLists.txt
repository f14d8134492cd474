ensign_tests(jobs SOURCES project_test.cpp run_times_test.cpp)
