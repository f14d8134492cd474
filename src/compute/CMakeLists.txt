if(ENSIGN_HAS_MPI)
  set(back_ends mpi.cpp)
  set(mpi_library MPI::MPI_CXX)
else()
  set(back_ends no_mpi.cpp)
endif()
if(ENSIGN_HAS_CUDA)
  list(APPEND back_ends cuda.cu)
else()
  list(APPEND back_ends no_cuda.cpp)
endif()

ensign_part(compute SOURCES
  field_sums.cpp
  gpu.cpp
  host.cpp
  instruction_set.cpp
  launcher.cpp
  parallel.cpp
  ranks.cpp
  ${back_ends}
  LIBRARIES OpenMP::OpenMP_CXX ${mpi_library})
target_compile_options(ensign_compute PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O3>)
