# Text that is compiled into the library, so that a copied program needs no files beside it.

# Appends a file's text to `variable`, and configures again when the file changes.
function(ensign_append_file variable file)
  file(READ ${file} text)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

set(generated ${PROJECT_BINARY_DIR}/generated)

ensign_append_file(style_sheet ${CMAKE_CURRENT_SOURCE_DIR}/report/html/style.css)
configure_file(report/html/style.hpp.in ${generated}/report/report/html/style.hpp @ONLY)

foreach(name generic cesm mpas icon python)
  string(APPEND entries "    ModelTemplate{\"${name}\", R\"toml(")
  ensign_append_file(entries ${CMAKE_CURRENT_SOURCE_DIR}/jobs/init/templates/${name}.toml)
  string(APPEND entries ")toml\"},\n")
endforeach()
ensign_append_file(python_script ${CMAKE_CURRENT_SOURCE_DIR}/jobs/init/templates/model.py)
configure_file(jobs/init/model_templates.hpp.in ${generated}/jobs/model_templates.hpp @ONLY)

# UDUNITS' database, as one document and without the explanations, which take most of the time to parse.
foreach(part prefixes base derived accepted common)
  ensign_append_file(units ${UDUNITS_DATABASE_DIR}/udunits2-${part}.xml)
endforeach()
string(REGEX REPLACE "<\\?xml[^>]*>|</?unit-system>|<(definition|comment)>[^<]*</(definition|comment)>" "" units "${units}")
string(REGEX REPLACE "[ \t\n]+" " " units "${units}")
file(CONFIGURE OUTPUT ${generated}/units/udunits_database.hpp @ONLY CONTENT [[#pragma once
#pragma GCC system_header
inline constexpr char udunits_database[] = R"xml(<unit-system>@units@</unit-system>)xml";
]])

find_file(ENSIGN_COASTLINES binned_GSHHS_l.nc PATH_SUFFIXES share/gmt-gshhg share/gshhg-gmt share/gmt/coast
  DOC "GSHHG's coastlines at low resolution, for maps")
message(STATUS "Coastlines: ${ENSIGN_COASTLINES}")
if(ENSIGN_COASTLINES)
  target_compile_definitions(ensign_io_layer PRIVATE ENSIGN_COASTLINES="${ENSIGN_COASTLINES}")
endif()

foreach(name report jobs units)
  target_include_directories(ensign_${name}_layer PRIVATE ${generated}/${name})
endforeach()
