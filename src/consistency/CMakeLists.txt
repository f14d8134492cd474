ensign_part(consistency SOURCES
  calibration.cpp
  cell_plan.cpp
  cell_verdicts.cpp
  classic.cpp
  decomposition.cpp
  detectable.cpp
  distributions.cpp
  exact.cpp
  moments.cpp
  normality.cpp
  pool.cpp
  rank_tests.cpp
  shifts.cpp
  subset_statistics.cpp
  subsets.cpp
  wild_runs.cpp
  yardstick.cpp
  LIBRARIES Eigen3::Eigen Boost::headers)
ensign_vectorise_lanes(ensign_consistency)
