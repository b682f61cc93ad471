# The command jebena, and what it shows: the version, the list of commands, manual pages and
# completion. With links to the scripts and recipes, the build folder is like an installed tree.
configure_file(${PROJECT_SOURCE_DIR}/src/bin/jebena.sh ${PROJECT_BINARY_DIR}/bin/jebena COPYONLY)
foreach(folder scripts egs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
endforeach()

set(back_ends cpu)
foreach(plug_in cuda opencl)
  if(TARGET jebena-${plug_in})
    string(APPEND back_ends ", ${plug_in}")
  endif()
endforeach()
string(REGEX REPLACE "  GoogleTest[^\n]*\n" "" libraries "${jebena_found}")
string(REGEX REPLACE " /[^\n]*/(lib[^/\n]*\n)" " \\1" libraries "${libraries}")  # Without folders.
string(REGEX REPLACE " +/[^\n]*" "" libraries "${libraries}")
file(WRITE ${PROJECT_BINARY_DIR}/version.txt "jebena ${PROJECT_VERSION}\n"
  "${CMAKE_BUILD_TYPE} build with ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\n"
  "Back ends: ${back_ends}; jebena nnet-devices lists this machine's devices\n"
  "Libraries:\n${libraries}")

get_directory_property(targets BUILDSYSTEM_TARGETS)
set(programs "")
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    list(APPEND programs ${target})
  endif()
endforeach()
set(patterns scripts/*.sh scripts/*.py egs/*/*.sh tools/manual/*.*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB scripts CONFIGURE_DEPENDS ${patterns})
file(GLOB_RECURSE script_libraries CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/scripts/lib/*.sh ${PROJECT_SOURCE_DIR}/scripts/lib/*.py)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/commands.tsv
  COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tools/manual/generate.py ${PROJECT_BINARY_DIR}
    ${PROJECT_VERSION}
  DEPENDS ${programs} ${scripts} ${script_libraries} ${PROJECT_BINARY_DIR}/bin/jebena
  COMMENT "Writing the manual pages" VERBATIM)
add_custom_target(manual ALL DEPENDS ${PROJECT_BINARY_DIR}/commands.tsv)
