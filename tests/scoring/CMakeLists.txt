ensign_tests(parts SOURCES
  kernels_test.cpp
  metrics_test.cpp
  regions_test.cpp
  regrid_test.cpp
  scorecard_test.cpp
  window_mean_test.cpp)
