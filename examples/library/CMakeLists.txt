add_executable(in_memory in_memory.cpp)
ensign_configure(in_memory)
target_link_libraries(in_memory PRIVATE ensign::core)
set_target_properties(in_memory PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
