add_library(toy_run STATIC toy_run.cpp)
ensign_configure(toy_run)
target_include_directories(toy_run PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(toy_run PUBLIC ensign::ensign ensign_headers)

add_executable(toy_model toy_model.cpp)
ensign_configure(toy_model)
target_link_libraries(toy_model PRIVATE toy_run)
set_target_properties(toy_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
