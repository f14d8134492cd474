ensign_part(jobs SOURCES describe.cpp)
ensign_part(fields SOURCES inspect.cpp)
