cmake_minimum_required(VERSION 3.22)
project(Jebena VERSION 0.1.0 LANGUAGES CXX)

option(JEBENA_WERROR "Treat warnings as errors" OFF)
option(JEBENA_CUDA "Build the CUDA plug-in if the toolkit is there" ON)
option(JEBENA_FFMPEG "Build the FFmpeg plug-in if its libraries are there" ON)
option(JEBENA_MPI "Build the MPI plug-in if Open MPI is there" ON)
option(JEBENA_OPENCL "Build the OpenCL plug-in if its libraries are there" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${JEBENA_WERROR}>:-Werror>
  # Compressed matrices must round as written on every processor.
  -ffp-contract=off
  -fno-math-errno -fno-semantic-interposition -fvisibility-inlines-hidden)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options(-Wno-restrict)  # GCC 12 reports overlaps in every "text" + std::string.
endif()
# Recipes start thousands of programs: each loads only the libraries that it calls.
add_link_options(LINKER:--as-needed)

include(cmake/compiler-cache.cmake)
include(cmake/dependencies.cmake)
include(cmake/instrumentation.cmake)
include(cmake/precompiled-headers.cmake)
add_subdirectory(src)
include(cmake/install.cmake)
include(cmake/kaldi-names.cmake)
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/speed)
  if(TARGET jebena-cuda)
    add_subdirectory(tests/cudamatrix/cuda)
  endif()
endif()
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
