ensign_part(jobs SOURCES
  compare.cpp
  comparison.cpp
  describe.cpp
  findings.cpp
  map_file.cpp
  map_plot.cpp)

ensign_part(fields SOURCES tiles.cpp)
