ensign_tests(jobs SOURCES real_data_test.cpp summarize_test.cpp test_test.cpp tolerance_test.cpp
  LIBRARIES toy_run)
