# The guides' examples. The tests build them again as a user would, through pkg-config.
function(recorder_example name source)
  add_executable(${name} ${source})
  ensign_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

recorder_example(heat_c heat.c ensign::core)
if(ENSIGN_HAS_FORTRAN)
  recorder_example(heat_fortran heat.f90 ensign::fortran)
endif()
