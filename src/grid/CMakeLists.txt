ensign_part(grid SOURCES
  grid.cpp
)
