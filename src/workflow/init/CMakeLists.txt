foreach(name generic cesm mpas icon python)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/templates/${name}.toml)
  file(READ ${file} text)
  string(APPEND entries "    ModelTemplate{\"${name}\", R\"toml(${text})toml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(model_templates.hpp.in model_templates.hpp @ONLY)

ensign_part(init SOURCES init.cpp swm_template.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_include_directories(ensign_init PRIVATE ${PROJECT_BINARY_DIR}/src)
target_compile_options(ensign_init PRIVATE -O0)  # nothing here is hot
