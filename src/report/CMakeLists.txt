ensign_part(report SOURCES
  characters.cpp
  csv.cpp
  html.cpp
  junit.cpp
  markdown.cpp
  numbers.cpp
  report.cpp
  tables.cpp
  terminal.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(ensign_report PRIVATE ENSIGN_VERSION="${PROJECT_VERSION}")
