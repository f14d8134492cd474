ensign_part(jobs SOURCES
  describe_times.cpp
  node_timings.cpp
  project.cpp
  run_times.cpp
  scaling.cpp)
