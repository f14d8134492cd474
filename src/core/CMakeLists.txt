ensign_part(core SOURCES
  checksum.cpp
  error.cpp
  files.cpp
  matrix.cpp
  random.cpp
  text.cpp
  time.cpp
  LIBRARIES PkgConfig::xxhash)
