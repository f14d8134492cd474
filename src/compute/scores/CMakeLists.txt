if(ENSIGN_HAS_CUDA)
  set(gpu_back_end ensemble_gpu.cu)
else()
  set(gpu_back_end no_ensemble_gpu.cpp)
endif()

ensign_part(score_kernels SOURCES
  ensemble_cpu.cpp
  error_sums.cpp
  ${gpu_back_end})
ensign_vectorise_lanes(ensign_score_kernels)
target_compile_options(ensign_score_kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
