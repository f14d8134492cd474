ensign_part(features SOURCES
  ensemble.cpp
  rounding.cpp
  runs.cpp)
