ensign_part(jobs SOURCES
  advice.cpp
  calibrate.cpp
  describe.cpp)
