if(ENSIGN_HAS_CUDA)
  set(gpu_source gpu_rates.cu)
else()
  set(gpu_source no_gpu_rates.cpp)
endif()

ensign_part(probe SOURCES
  cpu_rates.cpp
  links.cpp
  readings.cpp
  slowness.cpp
  ${gpu_source})
# A baseline must hold whatever the build type.
target_compile_options(ensign_probe PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O3;-fopenmp-simd>")
