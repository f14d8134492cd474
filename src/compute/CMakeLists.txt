ensign_part(compute SOURCES
  parallel.cpp
  LIBRARIES OpenMP::OpenMP_CXX)
