ensign_tests(jobs SOURCES config_test.cpp init_test.cpp)
