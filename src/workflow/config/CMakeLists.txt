ensign_part(config SOURCES
  builds.cpp
  config.cpp
  scoring.cpp
  setting.cpp
  toml.cpp
  LIBRARIES tomlplusplus::tomlplusplus)
ensign_compile_quickly(ensign_config)
