# The GPU back ends. Each is a plug-in: the shared back end and kernels, plus its own API calls.
set(gpu_group LANES=32 BAND=8)

# The kernels are one text, in this order, which each plug-in carries within it.
set(kernel_source "")
set(functors ${CMAKE_CURRENT_LIST_DIR}/ops/functors.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${functors})
file(READ ${functors} functors)
foreach(name prelude views bursts map tasks copies sparse softmax normalization batch-norm
    columns recurrent windows sequences chain numerator denominator)
  set(file ${CMAKE_CURRENT_LIST_DIR}/gpu/kernels/${name}.cl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REPLACE "#include \"cudamatrix/ops/functors.inc\"" "${functors}" text "${text}")
  string(APPEND kernel_source "#line 1 \"${name}.cl\"\n${text}")
endforeach()
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

jebena_library(gpu FOLDERS cudamatrix/gpu PUBLIC jebena-cudamatrix)
list(TRANSFORM gpu_group PREPEND JEBENA_GPU_ OUTPUT_VARIABLE definitions)
target_compile_definitions(jebena-gpu PUBLIC ${definitions})

function(jebena_plug_in name)
  jebena_library(${name} FOLDERS cudamatrix/${name} PUBLIC jebena-gpu ${ARGN})
  target_include_directories(jebena-${name} SYSTEM PRIVATE ${generated})
  add_dependencies(jebena-device jebena-${name})
endfunction()

if(OpenCL_FOUND AND OPENCL_BINDINGS_DIR AND CLBlast_FOUND)
  file(CONFIGURE OUTPUT ${generated}/kernel-source.inc CONTENT "R\"source(@kernel_source@)source\"" @ONLY)
  jebena_plug_in(opencl OpenCL::OpenCL PkgConfig::CLBlast)
endif()

if(CUDAToolkit_FOUND)
  file(CONFIGURE OUTPUT ${generated}/kernels.cu CONTENT "@kernel_source@" @ONLY)
  list(TRANSFORM gpu_group PREPEND -D OUTPUT_VARIABLE definitions)
  # Machine code also runs on later GPUs of its major version. For any other there is PTX, which
  # only a driver as new as nvcc can compile. All from 80 on come from one PTX, which is quicker to
  # build, and has the instruction that rounds to bf16.
  set(JEBENA_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING "GPUs that get machine code")
  list(TRANSFORM JEBENA_CUDA_ARCHITECTURES PREPEND -gencode=arch=compute_80,code=sm_
    OUTPUT_VARIABLE machine_code)
  list(TRANSFORM machine_code REPLACE "_80,code=sm_75$" "_75,code=sm_75")
  add_custom_command(OUTPUT ${generated}/kernel-image.inc DEPENDS ${generated}/kernels.cu
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin ${definitions} kernels.cu -o kernels.fatbin
      ${machine_code} -gencode=arch=compute_75,code=compute_75
      "$<$<BOOL:${JEBENA_WERROR}>:-Werror=all-warnings>"
    COMMAND ${CUDAToolkit_BIN_DIR}/bin2c --const --type longlong --name kKernelImage kernels.fatbin
      > kernel-image.inc
    WORKING_DIRECTORY ${generated} COMMAND_EXPAND_LISTS)
  jebena_plug_in(cuda CUDA::cudart CUDA::cublas CUDA::cublasLt CUDA::curand)
  target_sources(jebena-cuda PRIVATE ${generated}/kernel-image.inc)
  if(TARGET cudnn)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/cuda/cudnn/*.cc)
    target_sources(jebena-cuda PRIVATE ${sources})
    target_link_libraries(jebena-cuda PRIVATE cudnn)
  endif()
endif()
