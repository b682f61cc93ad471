# The programs and their libraries. They find one another by relative paths, so the tree can move.
get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/src BUILDSYSTEM_TARGETS)
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "EXECUTABLE|SHARED_LIBRARY")
    # Otherwise CMake pads the build's run path with empty entries, which mean the current folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
      INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target}
      RUNTIME DESTINATION bin COMPONENT programs LIBRARY DESTINATION lib COMPONENT programs)
  endif()
endforeach()
