ensign_tests(compute SOURCES
  field_sums_test.cpp
  parallel_test.cpp
)
