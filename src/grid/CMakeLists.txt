ensign_part(base SOURCES
  cell_areas.cpp
  cell_edges.cpp
  common_grid.cpp
  grid.cpp
  raster.cpp
  regions.cpp
  regrid.cpp)
