ensign_tests(swm SOURCES
  detection_test.cpp
  dynamics_test.cpp
  program_test.cpp
  transform_test.cpp
  LIBRARIES swm)
add_dependencies(swm_tests ensign-swm ensign_cli)
