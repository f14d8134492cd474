ensign_tests(run SOURCES
  own_model_test.cpp
  perturb_test.cpp
  placeholders_test.cpp
  resume_test.cpp
  rig.cpp
  runner_test.cpp
  slurm_cluster.cpp
  slurm_test.cpp)
add_dependencies(run_tests ensign_cli)
target_compile_definitions(run_tests PRIVATE PROJECT_DIRECTORY="${PROJECT_SOURCE_DIR}")
