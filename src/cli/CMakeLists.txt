add_library(cli_frame STATIC command.cpp help.cpp outputs.cpp parser.cpp program.cpp)
ensign_configure(cli_frame)
# Nothing here is hot, and optimising CLI11 is slow.
target_compile_options(cli_frame PRIVATE -O0)
target_link_libraries(cli_frame PUBLIC ensign::ensign ensign_headers PRIVATE CLI11::CLI11)

# Each JOB.cpp defines `void declare_JOB(Command&)`.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources command.cpp help.cpp outputs.cpp parser.cpp program.cpp)
foreach(job init verify reference perturb summarize test calibrate compare score scorecard climatology
        inspect project probe)
  if(${job}.cpp IN_LIST sources)
    string(APPEND declarations "void declare_${job}(Command& command);\n")
    string(APPEND additions "  declare_${job}(commands.emplace_back(Command{.name = \"${job}\"}));\n")
  endif()
endforeach()
configure_file(commands.cpp.in commands.cpp @ONLY)

add_executable(ensign_cli ${sources} ${CMAKE_CURRENT_BINARY_DIR}/commands.cpp)
ensign_configure(ensign_cli)
target_compile_options(ensign_cli PRIVATE -O0)
set_target_properties(ensign_cli PROPERTIES OUTPUT_NAME ensign)
target_link_libraries(ensign_cli PRIVATE cli_frame)
