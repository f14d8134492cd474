ensign_part(base SOURCES
  checksum.cpp
  error.cpp
  files.cpp
  matrix.cpp
  quantity.cpp
  random.cpp
  text.cpp
  time.cpp
  units.cpp
  LIBRARIES PkgConfig::xxhash)
