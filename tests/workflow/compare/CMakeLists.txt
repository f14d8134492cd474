ensign_tests(jobs SOURCES compare_test.cpp)
