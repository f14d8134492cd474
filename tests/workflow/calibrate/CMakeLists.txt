ensign_tests(jobs SOURCES calibrate_test.cpp)
