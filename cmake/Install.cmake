include(CMakePackageConfigHelpers)

# The installed libraries are the shared ones, so that a project which links them needs none of the packages
# that ensign was built with.
# Libraries from conda or from a cluster's modules are then found without LD_LIBRARY_PATH.
set_target_properties(ensign_cli ensign-swm ensign_shared ensign_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ensign_cli ensign-swm)
install(TARGETS ensign_shared ensign_core EXPORT ensign)
install(DIRECTORY include/ TYPE INCLUDE)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ensign)
install(EXPORT ensign NAMESPACE ensign:: FILE ensignConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(ensignConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ensignConfigVersion.cmake DESTINATION ${package_directory})

install(FILES cmake/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ensign)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY ci/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/ci)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The ensign developers")
  set(CPACK_PACKAGE_DESCRIPTION "Tells whether a changed build of a model is the same model,
forecasts as well, and is fast enough.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
  include(CPack)
endif()
