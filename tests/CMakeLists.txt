add_library(test-support STATIC support/scratch-folder.cc)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC jebena-base GTest::gmock_main)

# jebena_tests(NAME FOLDERS ... LIBRARIES ...) builds the folders' sources as build/tests/NAME-test.
function(jebena_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  list(TRANSFORM arg_FOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  if(NOT sources)
    return()
  endif()
  add_executable(${name}-test ${sources})
  target_link_libraries(${name}-test PRIVATE test-support ${arg_LIBRARIES})
  target_compile_options(${name}-test PRIVATE -O1)  # Halves the time to build them.
  set_target_properties(${name}-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}-test)
endfunction()

jebena_tests(base FOLDERS base io program matrix)
jebena_tests(feat FOLDERS feat LIBRARIES jebena-feat)
jebena_tests(examples FOLDERS train/examples LIBRARIES jebena-examples)
jebena_tests(cudamatrix FOLDERS cudamatrix LIBRARIES jebena-device PkgConfig::Highway)
jebena_tests(nnet FOLDERS nnet train LIBRARIES jebena-train jebena-device jebena-linalg)
