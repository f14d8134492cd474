ensign_part(run SOURCES
  batch_run.cpp
  fingerprint.cpp
  gpus.cpp
  interrupt.cpp
  local_launcher.cpp
  member_run.cpp
  mentions.cpp
  paths.cpp
  perturb.cpp
  placeholders.cpp
  process.cpp
  progress.cpp
  provenance.cpp
  recipe.cpp
  record.cpp
  runner.cpp
  slurm_launcher.cpp
  slurm_task.cpp
  stage.cpp
  timer.cpp
  warden.cpp
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::netcdf ${CMAKE_DL_LIBS})
target_compile_definitions(ensign_run PRIVATE ENSIGN_VERSION="${PROJECT_VERSION}")
