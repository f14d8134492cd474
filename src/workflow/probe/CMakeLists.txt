ensign_part(probe_job SOURCES
  baseline.cpp
  describe.cpp
  probe.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
