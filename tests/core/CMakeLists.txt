ensign_tests(parts SOURCES
  files_test.cpp
  matrix_test.cpp
  random_test.cpp
  text_test.cpp
  time_test.cpp
  units_test.cpp
)
