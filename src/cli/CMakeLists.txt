add_library(cli_frame STATIC command.cpp help.cpp outputs.cpp parser.cpp program.cpp)
ensign_configure(cli_frame)
ensign_compile_quickly(cli_frame)
target_link_libraries(cli_frame PUBLIC ensign::ensign ensign_headers PRIVATE CLI11::CLI11)

add_executable(ensign_cli
  calibrate.cpp
  climatology.cpp
  commands.cpp
  compare.cpp
  init.cpp
  inspect.cpp
  main.cpp
  perturb.cpp
  probe.cpp
  project.cpp
  reference.cpp
  score.cpp
  scorecard.cpp
  scoring_options.cpp
  summarize.cpp
  test.cpp
  verify.cpp)
ensign_configure(ensign_cli)
ensign_compile_quickly(ensign_cli)
set_target_properties(ensign_cli PROPERTIES OUTPUT_NAME ensign)
target_link_libraries(ensign_cli PRIVATE cli_frame)
