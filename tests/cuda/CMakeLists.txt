# The tests of NVIDIA's paths, and a stand-in for a card that lets them run without one.
jebena_tests(cuda FOLDERS . LIBRARIES jebena-device jebena-gpu CUDA::cudart CUDA::curand)

set(kernel_folder ${PROJECT_BINARY_DIR}/src/generated)
file(READ ${kernel_folder}/kernels.cu source)
string(REGEX MATCHALL "\nKERNEL [a-z0-9_]+" names "${source}")
list(TRANSFORM names REPLACE "\nKERNEL (.+)" "{\"\\1\", Bind(device::\\1)},\n")
list(JOIN names "" table)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kernel-table.inc CONTENT "@table@" @ONLY)

add_library(cuda-stand-in MODULE
  stand-in/card.cc stand-in/runtime.cc stand-in/kernels.cc stand-in/cublas.cc stand-in/curand.cc)
target_include_directories(cuda-stand-in PRIVATE ..)
target_include_directories(cuda-stand-in SYSTEM PRIVATE ${kernel_folder} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cuda-stand-in PRIVATE jebena-gpu PkgConfig::OpenBLAS CUDA::cublasLt CUDA::curand)
target_compile_options(cuda-stand-in PRIVATE -O1)
set_target_properties(cuda-stand-in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set_target_properties(cuda-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(TARGET cudnn)
  target_sources(cuda-stand-in PRIVATE stand-in/cudnn.cc stand-in/cudnn-convolution.cc)
  target_link_libraries(cuda-stand-in PRIVATE cudnn)
  target_link_libraries(cuda-test PRIVATE cudnn)
endif()

# Every test that would run on a card. OpenCL has its turn in the plain runs: here PoCL's linker
# would inherit the stand-in, which it cannot load in a sanitized build.
foreach(name cuda cudamatrix nnet chain)
  add_test(NAME ${name}-on-stand-in COMMAND ${name}-test
    --gtest_filter=*cuda*:*OnCuda*:*SameOnEveryDevice*)
  set_tests_properties(${name}-on-stand-in PROPERTIES
    ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:cuda-stand-in>;OCL_ICD_VENDORS=none"
    FAIL_REGULAR_EXPRESSION "SKIPPED| 0 tests")
endforeach()
