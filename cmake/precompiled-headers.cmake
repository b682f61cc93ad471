# Most of the time to compile a file goes into the same few headers, so they are compiled once for
# libraries, once for programs and once for tests: each kind has flags of its own.
# jebena_precompile(KIND HEADER LIBRARY...) makes the target that others name in REUSE_FROM.
include_directories(${CMAKE_CURRENT_LIST_DIR})
function(jebena_precompile kind header)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cc CONTENT "")
  add_library(${kind}-headers OBJECT ${PROJECT_BINARY_DIR}/empty.cc)
  target_link_libraries(${kind}-headers PRIVATE ${ARGN})
  # By its name alone: a full path would tie the compiler's cache to this checkout.
  target_precompile_headers(${kind}-headers PRIVATE "\"${header}\"")
endfunction()
