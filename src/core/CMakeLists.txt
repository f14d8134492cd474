ensign_part(core SOURCES error.cpp random.cpp)
