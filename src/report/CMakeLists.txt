ensign_part(jobs SOURCES
  characters.cpp
  csv.cpp
  html/dot_plot.cpp
  html/line_plot.cpp
  html/map_plot.cpp
  html/page.cpp
  html/png.cpp
  html/record.cpp
  html/score_grid.cpp
  html/svg.cpp
  junit.cpp
  markdown.cpp
  numbers.cpp
  report.cpp
  tables.cpp
  terminal.cpp
  LIBRARIES PkgConfig::deflate)

file(READ html/style.css style_sheet)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)
configure_file(html/style.hpp.in generated/report/html/style.hpp @ONLY)
target_include_directories(ensign_jobs PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
