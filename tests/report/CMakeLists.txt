ensign_tests(report SOURCES
  formats_test.cpp
  html_test.cpp
  numbers_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
