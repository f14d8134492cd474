ensign_part(jobs SOURCES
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
  LIBRARIES PkgConfig::netcdf ${CMAKE_DL_LIBS})
