add_library(swm STATIC
  analysis.cpp
  bugs.cpp
  cpu.cpp
  diagnostics.cpp
  elementary.cpp
  forecast.cpp
  initial.cpp
  legendre.cpp
  output.cpp
  sphere.cpp)
if(ENSIGN_HAS_CUDA)
  target_sources(swm PRIVATE cuda.cu)
  target_compile_options(swm PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
else()
  target_sources(swm PRIVATE no_cuda.cpp)
endif()
ensign_configure(swm)
# The loops are written for the vectoriser, and are too slow to use without it.
target_compile_options(swm PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3> PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
target_include_directories(swm PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(swm PUBLIC ensign::ensign ensign_headers)

add_executable(ensign-swm main.cpp)
ensign_configure(ensign-swm)
# Reading flags takes no time to run, and optimising CLI11 takes long.
target_compile_options(ensign-swm PRIVATE -O0)
target_compile_definitions(ensign-swm PRIVATE SWM_VERSION="${PROJECT_VERSION}")
target_link_libraries(ensign-swm PRIVATE swm CLI11::CLI11)
