ensign_part(timing SOURCES
  describe_times.cpp
  node_timings.cpp
  project.cpp
  run_times.cpp
  scaling.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
ensign_compile_quickly(ensign_timing)
