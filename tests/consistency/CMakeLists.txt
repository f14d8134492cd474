ensign_tests(parts SOURCES
  calibration_test.cpp
  cell_counter_test.cpp
  cell_verdicts_test.cpp
  classic_test.cpp
  exact_test.cpp
  rank_tests_test.cpp
  yardstick_test.cpp)
