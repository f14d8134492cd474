ensign_part(compare SOURCES
  compare.cpp
  comparison.cpp
  describe.cpp
  findings.cpp
  map_file.cpp
  map_plot.cpp
  tiles.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
