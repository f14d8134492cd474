ensign_tests(compute SOURCES
  parallel_test.cpp
)
