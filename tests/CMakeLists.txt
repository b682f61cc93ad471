add_library(test-support STATIC support/scratch-folder.cc)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC jebena-base GTest::gmock_main)

jebena_precompile(test test-headers.h fmt::fmt GTest::gmock_main)
target_compile_options(test-headers PUBLIC -O1)  # Halves the time to build the tests.

# jebena_tests(NAME FOLDERS ... LIBRARIES ...) builds the folders' sources as build/tests/NAME-test.
function(jebena_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  list(TRANSFORM arg_FOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  if(NOT sources)
    return()
  endif()
  add_executable(${name}-test ${sources} ${PROJECT_SOURCE_DIR}/tests/support/verify-plans.cc)
  target_link_libraries(${name}-test PRIVATE test-support ${arg_LIBRARIES})
  target_compile_options(${name}-test PRIVATE -O1)
  target_precompile_headers(${name}-test REUSE_FROM test-headers)
  set_target_properties(${name}-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}-test)
endfunction()

jebena_tests(base FOLDERS base io matrix)
jebena_tests(feat FOLDERS feat LIBRARIES jebena-feat)
jebena_tests(hmm FOLDERS hmm LIBRARIES jebena-hmm)
jebena_tests(examples FOLDERS examples LIBRARIES jebena-examples)
jebena_tests(cudamatrix FOLDERS cudamatrix LIBRARIES jebena-device PkgConfig::Highway PkgConfig::OpenBLAS)
jebena_tests(nnet FOLDERS nnet/components nnet/plan nnet/inference train train/optimizer
  LIBRARIES jebena-train jebena-device jebena-linalg)
jebena_tests(loader FOLDERS train/loader LIBRARIES jebena-fit)
jebena_tests(xconfig FOLDERS nnet/xconfig LIBRARIES jebena-nnet)
jebena_tests(lang FOLDERS fst fst/algorithms lang LIBRARIES jebena-lang OpenFst fstngram)
set_source_files_properties(fst/openfst-files.cc PROPERTIES
  COMPILE_OPTIONS "-std=c++17;-O0" SKIP_PRECOMPILE_HEADERS ON)
jebena_tests(chain-prepare FOLDERS chain/prepare LIBRARIES jebena-chain-prepare)
jebena_tests(chain FOLDERS chain/objective LIBRARIES jebena-chain jebena-device PkgConfig::Highway)
jebena_tests(decode FOLDERS decode LIBRARIES jebena-search jebena-rescoring)

# tests/programs/test_profile.py injects this into the programs.
if(NVTX_INCLUDE_DIR)
  add_library(nvtx-recorder MODULE nvtx/nvtx-recorder.cc)
  target_include_directories(nvtx-recorder SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
  set_target_properties(nvtx-recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# PoCL runs a group's threads one after another, which hides races. CLBlast's kernels are not ours.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND TARGET jebena-opencl)
  function(jebena_find_races name filter)
    add_test(NAME ${name}-races COMMAND ${OCLGRIND} --data-races --uniform-writes --check-api
      # Optimised, Philox is simulated wrongly, and accesses may go.
      --build-options "-cl-opt-disable -DNO_INLINING"
      $<TARGET_FILE:${name}-test> --gtest_filter=${filter})
    set_tests_properties(${name}-races PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}
      FAIL_REGULAR_EXPRESSION "data race|Invalid |divergence|Oclgrind - OpenCL runtime error|SKIPPED")
  endfunction()
  jebena_find_races(cudamatrix *opencl_10x39:-*Gemm*)
  jebena_find_races(chain *MixedLengths/opencl)
endif()

add_library(mpi-leaks OBJECT support/mpi-leaks.cc)
if(JEBENA_SANITIZE MATCHES address)
  target_sources(nnet-fit PRIVATE $<TARGET_OBJECTS:mpi-leaks>)
endif()
