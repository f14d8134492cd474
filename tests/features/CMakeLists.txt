ensign_tests(parts SOURCES reduce_test.cpp)
