ensign_tests(parts SOURCES
  field_sums_test.cpp
  parallel_test.cpp
)
