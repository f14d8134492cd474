ensign_tests(parts SOURCES
  own_model_test.cpp
  perturb_test.cpp
  placeholders_test.cpp
  resume_test.cpp
  rig.cpp
  runner_test.cpp
  slurm_cluster.cpp
  slurm_test.cpp)
target_compile_definitions(parts_tests PRIVATE PROJECT_DIRECTORY="${PROJECT_SOURCE_DIR}")
