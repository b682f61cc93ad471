# Instrumented builds: sanitizers, and line coverage.
set(JEBENA_SANITIZE "" CACHE STRING "What the compiler's -fsanitize takes")
option(JEBENA_COVERAGE "Count the lines that run; needs Clang" OFF)

if(JEBENA_SANITIZE)
  add_compile_options(-fsanitize=${JEBENA_SANITIZE} -fno-sanitize-recover=all -O1 -g1
    -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)  # An index past a size, but within the capacity.
  # Highway then falls back to single lanes. Its emulated vectors take far longer to instrument.
  add_compile_definitions(HWY_BROKEN_EMU128=1)
  add_link_options(-fsanitize=${JEBENA_SANITIZE})
endif()

if(JEBENA_COVERAGE)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "Coverage needs Clang: set CXX=clang++, for a new build folder.")
  endif()
  # With %m, all runs of a program or library add to one file.
  add_compile_options(-fprofile-instr-generate=${PROJECT_BINARY_DIR}/coverage/%m.profraw
    -fcoverage-mapping)
  add_link_options(-fprofile-instr-generate)
endif()
