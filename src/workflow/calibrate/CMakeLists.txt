ensign_part(calibrate SOURCES
  advice.cpp
  calibrate.cpp
  describe.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
