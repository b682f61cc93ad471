# All that runs goes into lib/jebena, and only a link to jebena into bin: Kaldi has programs of the
# same names as ours. The parts find one another by relative paths, so the tree can move.
set(home lib/jebena)

get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/src BUILDSYSTEM_TARGETS)
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "EXECUTABLE|SHARED_LIBRARY")
    # Otherwise CMake pads the build's run path with empty entries, which mean the current folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
      INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target} RUNTIME DESTINATION ${home}/bin LIBRARY DESTINATION ${home}/lib)
  endif()
endforeach()

install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/jebena DESTINATION ${home}/bin)
install(FILES ${PROJECT_BINARY_DIR}/commands.tsv ${PROJECT_BINARY_DIR}/version.txt DESTINATION ${home})
install(DIRECTORY scripts egs ${PROJECT_BINARY_DIR}/kaldi-bin DESTINATION ${home}
  USE_SOURCE_PERMISSIONS PATTERN exp EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION .)
install(DIRECTORY docs DESTINATION share/doc/jebena)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md INSTALL LICENSE DESTINATION share/doc/jebena)

function(jebena_install_link folder target)
  cmake_path(GET target FILENAME name)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${folder})
endfunction()
jebena_install_link(bin ../${home}/bin/jebena)
jebena_install_link(share/doc/jebena ../../../${home}/egs)
