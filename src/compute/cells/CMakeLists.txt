if(ENSIGN_HAS_CUDA)
  set(gpu_back_end cuda_counter.cu)
else()
  set(gpu_back_end no_cuda_counter.cpp)
endif()

ensign_part(cells SOURCES
  cell_counter.cpp
  cpu_counter.cpp
  envelope.cpp
  ${gpu_back_end})
ensign_vectorise_lanes(ensign_cells)
target_compile_options(ensign_cells PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
