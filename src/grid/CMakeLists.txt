ensign_part(grid SOURCES
  cell_areas.cpp
  grid.cpp
)

ensign_part(regrid SOURCES
  cell_edges.cpp
  common_grid.cpp
  raster.cpp
  regions.cpp
  regrid.cpp)
