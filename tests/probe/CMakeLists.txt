ensign_tests(jobs SOURCES probe_test.cpp)
