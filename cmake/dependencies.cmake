# Finds the third-party libraries, and writes the report that ./configure prints.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP)
find_package(fmt QUIET)
find_package(nlohmann_json 3.9 QUIET)  # The first with ordered_json.
find_package(benchmark QUIET)
find_package(GTest QUIET)
if(NOT TARGET GTest::gmock_main)  # Debian packs GoogleMock apart from GoogleTest.
  set(GTest_FOUND FALSE)
endif()
pkg_check_modules(Highway IMPORTED_TARGET libhwy)
pkg_check_modules(OpenBLAS IMPORTED_TARGET openblas)
pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
pkg_check_modules(SndFile IMPORTED_TARGET sndfile)
pkg_check_modules(Mpg123 IMPORTED_TARGET libmpg123>=1.26)
if(JEBENA_FFMPEG)  # 5.1 or later.
  pkg_check_modules(FFmpeg IMPORTED_TARGET libavformat>=59.27 libavcodec>=59.37 libavutil)
endif()
pkg_check_modules(ICU IMPORTED_TARGET icu-uc)
if(JEBENA_MPI)
  pkg_check_modules(OpenMPI IMPORTED_TARGET ompi-c>=4.1 pmix>=4.2)
endif()
find_package(ZLIB QUIET)
find_path(OPENFST_INCLUDE_DIR fst/fstlib.h)
find_library(OPENFST_LIBRARY fst)
add_library(OpenFst SHARED IMPORTED)
set_target_properties(OpenFst PROPERTIES IMPORTED_LOCATION ${OPENFST_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${OPENFST_INCLUDE_DIR} INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
# oneDNN's own CMake package insists on the OpenCL headers, which its CPU interface does not need.
find_path(ONEDNN_INCLUDE_DIR dnnl.h)
find_library(ONEDNN_LIBRARY dnnl)
# Of ONNX only the messages are needed, and its own CMake package names files that Debian leaves out.
find_path(ONNX_INCLUDE_DIR onnx/onnx_pb.h)
find_library(ONNX_LIBRARY onnx_proto)
pkg_check_modules(Protobuf IMPORTED_TARGET protobuf)
find_path(NVTX_INCLUDE_DIR nvtx3/nvtx3.hpp HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(JEBENA_OPENCL)
  find_package(OpenCL QUIET)
  find_path(OPENCL_BINDINGS_DIR CL/opencl.hpp)
  pkg_check_modules(CLBlast IMPORTED_TARGET clblast)
endif()
if(JEBENA_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)  # The first that loads kernels without the driver's API.
endif()
if(CUDAToolkit_FOUND)
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(CUDNN_INCLUDE_DIR AND CUDNN_LIBRARY)
    add_library(cudnn SHARED IMPORTED)
    set_target_properties(cudnn PROPERTIES IMPORTED_LOCATION ${CUDNN_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${CUDNN_INCLUDE_DIR} INTERFACE_COMPILE_DEFINITIONS JEBENA_HAVE_CUDNN)
  endif()
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    add_library(nccl SHARED IMPORTED)
    set_target_properties(nccl PROPERTIES IMPORTED_LOCATION ${NCCL_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${NCCL_INCLUDE_DIR})
  endif()
endif()

if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW)  # The DETAIL of what is not found is empty.
endif()

# jebena_report(NAME IF variable... DETAIL text GET remedy [WITHOUT loss]) files a library under
# found, left out (it has a WITHOUT) or missing.
function(jebena_report name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DETAIL;GET;WITHOUT" "IF")
  string(SUBSTRING "  ${name}            " 0 14 label)
  list(JOIN arg_IF ";AND;" condition)
  if(${condition})
    set(jebena_found "${jebena_found}${label}${arg_DETAIL}\n" PARENT_SCOPE)
  elseif(arg_WITHOUT)
    set(jebena_left_out "${jebena_left_out}${label}${arg_WITHOUT}; ${arg_GET}\n" PARENT_SCOPE)
  else()
    set(jebena_missing "${jebena_missing}${label}${arg_GET}\n" PARENT_SCOPE)
  endif()
endfunction()

# For these, the name of the file is what tells the version.
foreach(name OPENFST ONEDNN CUDNN NCCL)
  file(REAL_PATH "${${name}_LIBRARY}" ${name}_FILE)
endforeach()

jebena_report(OpenMP IF OpenMP_CXX_FOUND DETAIL "${OpenMP_CXX_VERSION}"
  GET "use GCC, or install libomp-dev for Clang")
jebena_report(fmt IF fmt_FOUND DETAIL "${fmt_VERSION}" GET "install libfmt-dev")
jebena_report(JSON IF nlohmann_json_FOUND DETAIL "nlohmann/json ${nlohmann_json_VERSION}"
  GET "install nlohmann-json3-dev")
jebena_report(Highway IF Highway_FOUND DETAIL "${Highway_VERSION}" GET "install libhwy-dev")
jebena_report(OpenBLAS IF OpenBLAS_FOUND DETAIL "${OpenBLAS_VERSION}" GET "install libopenblas-dev")
jebena_report(LAPACKE IF LAPACKE_FOUND DETAIL "${LAPACKE_VERSION}" GET "install liblapacke-dev")
jebena_report(libsndfile IF SndFile_FOUND DETAIL "${SndFile_VERSION}" GET "install libsndfile1-dev")
jebena_report(libmpg123 IF Mpg123_FOUND DETAIL "${Mpg123_VERSION}" GET "install libmpg123-dev")
jebena_report(FFmpeg IF JEBENA_FFMPEG FFmpeg_FOUND DETAIL "libavformat ${FFmpeg_libavformat_VERSION}"
  WITHOUT "no M4A, AAC, MP4 or WebM audio" GET "install libavformat-dev and libavcodec-dev, 5.1 or later")
jebena_report(OpenFst IF OPENFST_INCLUDE_DIR OPENFST_LIBRARY DETAIL "${OPENFST_FILE}"
  GET "install libfst-dev")
jebena_report(zlib IF ZLIB_FOUND DETAIL "${ZLIB_VERSION_STRING}" GET "install zlib1g-dev")
jebena_report(ICU IF ICU_FOUND DETAIL "${ICU_VERSION}" GET "install libicu-dev")
jebena_report(oneDNN IF ONEDNN_INCLUDE_DIR ONEDNN_LIBRARY DETAIL "${ONEDNN_FILE}"
  WITHOUT "OpenBLAS does all GEMMs" GET "install libdnnl-dev")
jebena_report(ONNX IF ONNX_INCLUDE_DIR ONNX_LIBRARY Protobuf_FOUND DETAIL "Protobuf ${Protobuf_VERSION}"
  WITHOUT "no nnet-export-onnx" GET "install libonnx-dev and libprotobuf-dev")
jebena_report("Open MPI" IF JEBENA_MPI OpenMPI_FOUND
  DETAIL "${OpenMPI_ompi-c_VERSION}, with PMIx ${OpenMPI_pmix_VERSION}"
  WITHOUT "one worker does a whole training" GET "install libopenmpi-dev and libpmix-dev")
jebena_report("NVTX 3" IF NVTX_INCLUDE_DIR DETAIL "${NVTX_INCLUDE_DIR}"
  WITHOUT "no named ranges in NVIDIA's profilers" GET "set CUDA_HOME to a CUDA toolkit")
jebena_report(OpenCL IF OpenCL_FOUND OPENCL_BINDINGS_DIR CLBlast_FOUND DETAIL "CLBlast ${CLBlast_VERSION}"
  WITHOUT "no OpenCL devices" GET "run tools/install-packages opencl")
jebena_report(CUDA IF CUDAToolkit_FOUND DETAIL "${CUDAToolkit_VERSION}"
  WITHOUT "no CUDA devices" GET "install CUDA 12.8 or later, and put nvcc on PATH")
jebena_report(cuDNN IF CUDAToolkit_FOUND CUDNN_INCLUDE_DIR CUDNN_LIBRARY DETAIL "${CUDNN_FILE}"
  WITHOUT "convolution by GEMMs, and no --cudnn-dropout" GET "install cuDNN 9 beside the CUDA toolkit")
jebena_report(NCCL IF CUDAToolkit_FOUND NCCL_INCLUDE_DIR NCCL_LIBRARY DETAIL "${NCCL_FILE}"
  WITHOUT "several GPUs sum their gradients through the host" GET "install NCCL 2 beside the CUDA toolkit")
jebena_report(GoogleTest IF GTest_FOUND DETAIL "${GTest_VERSION}"
  WITHOUT "no library tests" GET "install libgtest-dev and libgmock-dev")

if(jebena_missing)
  message(FATAL_ERROR "Missing libraries:\n${jebena_missing}"
    "On Debian and Ubuntu, `tools/install-packages build` installs them all.")
endif()
if(NOT jebena_left_out)
  set(jebena_left_out "  nothing\n")
endif()
file(WRITE ${PROJECT_BINARY_DIR}/configuration.txt
  "${CMAKE_BUILD_TYPE} build with ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}; "
  "warnings as errors: ${JEBENA_WERROR}\nFound:\n${jebena_found}Left out:\n${jebena_left_out}")
