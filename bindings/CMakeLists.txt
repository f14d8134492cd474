ensign_layer(c USES features)
foreach(library ensign ensign_shared ensign_core)
  target_link_libraries(${library} PRIVATE ensign_c_layer)
endforeach()

# Writes NAME.pc for the build tree, and installs one that finds its prefix from where it lies.
function(ensign_pkg_config name description requires libs)
  set(libdir ${PROJECT_BINARY_DIR}/lib)
  set(includedir ${PROJECT_SOURCE_DIR}/include)
  set(moduledir ${PROJECT_BINARY_DIR}/modules)
  configure_file(ensign.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc @ONLY)
  file(RELATIVE_PATH up ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(libdir "\${pcfiledir}/..")
  set(includedir "\${pcfiledir}/${up}")
  set(moduledir "\${includedir}/ensign/fortran")
  configure_file(ensign.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

ensign_pkg_config(ensign "The recorder for C, and the consistency test in memory" "" "-Wl,-rpath,\${libdir} -lensign_core")

# A .mod file serves one compiler, so the sources are installed too.
install(DIRECTORY fortran/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ensign/fortran)
if(ENSIGN_HAS_FORTRAN)
  function(ensign_fortran_library name)
    add_library(ensign_${name} STATIC ${ARGN})
    add_library(ensign::${name} ALIAS ensign_${name})
    ensign_configure(ensign_${name})
    set_target_properties(ensign_${name} PROPERTIES
      EXPORT_NAME ${name}
      POSITION_INDEPENDENT_CODE ON
      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
      Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
    target_include_directories(ensign_${name} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/ensign/fortran>)
    install(TARGETS ensign_${name} EXPORT ensign)
  endfunction()

  ensign_fortran_library(fortran fortran/ensign.f90)
  target_link_libraries(ensign_fortran PUBLIC ensign_core)
  ensign_pkg_config(ensign-fortran "The recorder for Fortran" ensign -lensign_fortran)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ensign/fortran)
  if(ENSIGN_HAS_MPI)
    # The model links MPI itself.
    ensign_fortran_library(fortran_mpi fortran/ensign_mpi.f90 fortran/ensign_mpi_comm.c)
    target_include_directories(ensign_fortran_mpi SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
    target_link_libraries(ensign_fortran_mpi PUBLIC ensign_fortran)
    ensign_pkg_config(ensign-fortran-mpi "The recorder for Fortran, shared among MPI ranks" ensign-fortran -lensign_fortran_mpi)
  endif()
endif()

if(ENSIGN_PYTHON)
  add_subdirectory(python)
endif()
