ensign_part(jobs SOURCES
  baseline.cpp
  describe.cpp
  probe.cpp)
