ensign_tests(jobs SOURCES
  detection_test.cpp
  dynamics_test.cpp
  program_test.cpp
  transform_test.cpp
  LIBRARIES swm)
