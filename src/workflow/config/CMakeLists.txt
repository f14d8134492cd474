ensign_part(config SOURCES
  builds.cpp
  config.cpp
  scoring.cpp
  setting.cpp
  toml.cpp
  LIBRARIES tomlplusplus::tomlplusplus)
target_compile_options(ensign_config PRIVATE -O0)  # nothing here is hot
