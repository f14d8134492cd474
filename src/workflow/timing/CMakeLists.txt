ensign_part(timing SOURCES
  describe_times.cpp
  node_timings.cpp
  project.cpp
  run_times.cpp
  scaling.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
target_compile_options(ensign_timing PRIVATE -O0)  # nothing here is hot
