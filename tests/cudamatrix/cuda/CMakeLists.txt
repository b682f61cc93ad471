# The tests of NVIDIA's paths, and a mock for a GPU that lets them run without one.
jebena_tests(cuda FOLDERS . LIBRARIES jebena-device jebena-gpu CUDA::cudart CUDA::curand)

set(kernel_folder ${PROJECT_BINARY_DIR}/src/generated)
file(READ ${kernel_folder}/kernels.cu source)
string(REGEX MATCHALL "\nKERNEL[^ ]* [a-z0-9_]+" names "${source}")
list(TRANSFORM names REPLACE "\nKERNEL[^ ]* (.+)" "{\"\\1\", Bind(device::\\1)},\n")
list(JOIN names "" table)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kernel-table.inc CONTENT "@table@" @ONLY)

add_library(cuda-mock MODULE
  mock/gpu.cc mock/runtime.cc mock/kernels.cc mock/cublas.cc mock/curand.cc)
target_include_directories(cuda-mock PRIVATE ../..)
target_include_directories(cuda-mock SYSTEM PRIVATE ${kernel_folder} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cuda-mock PRIVATE jebena-gpu PkgConfig::OpenBLAS CUDA::cublasLt CUDA::curand)
target_compile_options(cuda-mock PRIVATE -O1)
set_target_properties(cuda-mock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set_target_properties(cuda-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(TARGET cudnn)
  target_sources(cuda-mock PRIVATE mock/cudnn.cc mock/cudnn-convolution.cc)
  target_link_libraries(cuda-mock PRIVATE cudnn)
  target_link_libraries(cuda-test PRIVATE cudnn)
endif()

if(TARGET nccl)
  target_sources(cuda-mock PRIVATE mock/nccl.cc)
  target_include_directories(cuda-mock SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
endif()

# Every test that would run on a gpu. OpenCL has its turn in the plain runs: here PoCL's linker
# would inherit the mock, which it cannot load in a sanitized build.
foreach(name cuda cudamatrix nnet chain)
  add_test(NAME ${name}-on-mock COMMAND ${name}-test
    --gtest_filter=*cuda*:*OnCuda*:*SameOnEveryDevice*)
  set_tests_properties(${name}-on-mock PROPERTIES
    ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:cuda-mock>;OCL_ICD_VENDORS=none"
    FAIL_REGULAR_EXPRESSION "SKIPPED| 0 tests")
endforeach()

add_test(NAME gpu-budget COMMAND gpu-budget)
set_tests_properties(gpu-budget PROPERTIES
  ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:cuda-mock>;OCL_ICD_VENDORS=none;MOCK_COMPUTE=0")
