add_library(test_support STATIC main.cpp scratch.cpp)
ensign_configure(test_support)
target_compile_options(test_support PRIVATE -O0)
set_source_files_properties(scratch.cpp PROPERTIES COMPILE_DEFINITIONS
  "ENSIGN_PROGRAMS=\"${PROJECT_BINARY_DIR}/bin\";ENSIGN_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC Catch2::Catch2 ensign::ensign ensign_headers)
