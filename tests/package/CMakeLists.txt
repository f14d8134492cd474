# A project of its own, which ci/prove-install builds against an installed ensign.
cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

if(NOT TARGET ensign::ensign)
  find_package(ensign 0.1 REQUIRED)
endif()
add_executable(client client.cpp)
target_link_libraries(client PRIVATE ensign::ensign)
set_target_properties(client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
