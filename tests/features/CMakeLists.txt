ensign_tests(features SOURCES reduce_test.cpp)
