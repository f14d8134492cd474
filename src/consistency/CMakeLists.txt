ensign_part(consistency SOURCES
  classic.cpp
  decomposition.cpp
  distributions.cpp
  exact.cpp
  moments.cpp
  pool.cpp
  shifts.cpp
  subset_statistics.cpp
  subsets.cpp
  wild_runs.cpp
  yardstick.cpp
  LIBRARIES Eigen3::Eigen Boost::headers)
target_compile_options(ensign_consistency PRIVATE -fopenmp-simd)
