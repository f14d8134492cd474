add_library(ensign STATIC)
add_library(ensign::ensign ALIAS ensign)
target_include_directories(ensign PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(ensign PUBLIC cxx_std_20)
target_link_libraries(ensign PRIVATE fmt::fmt)

# The headers under src/ are for this project's own programs and tests. Only include/ is a promise.
add_library(ensign_headers INTERFACE)
target_include_directories(ensign_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ensign_headers INTERFACE fmt::fmt)

add_subdirectory(core)
add_subdirectory(compute)
add_subdirectory(grid)
add_subdirectory(io)
add_subdirectory(features)
add_subdirectory(consistency)
add_subdirectory(report)
add_subdirectory(cli)
