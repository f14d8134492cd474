ensign_tests(parts SOURCES
  formats_test.cpp
  html_test.cpp
  numbers_test.cpp)
