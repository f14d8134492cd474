ensign_part(jobs SOURCES
  builds.cpp
  config.cpp
  scoring.cpp
  setting.cpp
  toml.cpp
  LIBRARIES tomlplusplus::tomlplusplus)
