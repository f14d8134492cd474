ensign_part(jobs SOURCES
  describe.cpp
  inspect.cpp)
