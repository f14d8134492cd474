ensign_part(fields SOURCES
  conform.cpp
  ensemble.cpp
  field_features.cpp
  fingerprint.cpp
  layout_file.cpp
  level_summary.cpp
  output_time.cpp
  packing.cpp
  pycect.cpp
  reduce.cpp
  reference.cpp
  rounding.cpp
  runs.cpp
  variable_filter.cpp
  LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
