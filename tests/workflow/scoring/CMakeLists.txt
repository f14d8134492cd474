ensign_tests(jobs SOURCES
  campaign_test.cpp
  climatology_test.cpp
  field_file.cpp
  real_data_test.cpp
  score_test.cpp
  scorecard_test.cpp
  spelling_test.cpp)
