execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cpp)
ensign_configure(_core)
target_link_libraries(_core PRIVATE ensign::ensign ensign_headers)
# Python may have loaded another copy of CUDA's runtime, or of a library that we link statically.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# The build tree has the package too: put its folder `package` on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/package/ensign)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ensign ensign/*.py*)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ensign/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS _core DESTINATION ensign COMPONENT python)
  install(TARGETS ensign_cli ensign-swm DESTINATION ensign/bin COMPONENT python)
  # ci/wheel sets it, since auditwheel brings ecCodes along but not its tables.
  if(ENSIGN_ECCODES_DEFINITIONS)
    install(DIRECTORY ${ENSIGN_ECCODES_DEFINITIONS}/ DESTINATION ensign/eccodes COMPONENT python)
  endif()
endif()
