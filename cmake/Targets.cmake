# Gives a target the project's warnings and floating-point rules.
function(ensign_configure target)
  # Implicit fused multiply-adds would make results depend on the instruction set.
  set(options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12"
     AND CMAKE_CXX_FLAGS_${type} MATCHES "-O[23]")
    # When it optimises fully, GCC 12 reports an overlap in every "text" + std::string.
    list(APPEND options -Wno-restrict)
  endif()
  if(ENSIGN_WERROR)
    list(APPEND options -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Adds sources to a part of the library: ensign_part(NAME SOURCES file... [LIBRARIES target...])
function(ensign_part name)
  cmake_parse_arguments(part "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT TARGET ensign_${name})
    add_library(ensign_${name} OBJECT)
    ensign_configure(ensign_${name})
    set_target_properties(ensign_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(ensign_${name} PRIVATE ensign_headers)
    target_sources(ensign PRIVATE $<TARGET_OBJECTS:ensign_${name}>)
  endif()
  target_sources(ensign_${name} PRIVATE ${part_SOURCES})
  target_link_libraries(ensign_${name} PRIVATE ${part_LIBRARIES})
  target_link_libraries(ensign PRIVATE ${part_LIBRARIES})
endfunction()

# For a target whose inner loops run over a fixed number of lanes, marked with `omp simd`.
function(ensign_vectorise_lanes target)
  # GCC would fuse two passes of the loop round them, and then gather each lane on its own: ten times slower.
  # The second option lets clang-tidy ignore the first.
  set(unfused --param=unroll-jam-max-unroll=0 -Wno-unused-command-line-argument)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd;$<$<CONFIG:Release>:-O3>>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${unfused}>")
endfunction()

# For code in which nothing is hot. Not -O0: the linker could keep those copies of the standard library's
# inline functions for the hot code too.
function(ensign_compile_quickly target)
  if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-O0")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()
