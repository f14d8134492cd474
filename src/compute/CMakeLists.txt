ensign_part(compute SOURCES
  field_sums.cpp
  instruction_set.cpp
  parallel.cpp
  LIBRARIES OpenMP::OpenMP_CXX)
target_compile_options(ensign_compute PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O3>)
