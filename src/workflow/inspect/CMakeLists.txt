ensign_part(inspect SOURCES
  describe.cpp
  inspect.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
