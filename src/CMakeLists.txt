jebena_precompile(library source-headers.h fmt::fmt)
set_target_properties(library-headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
jebena_precompile(program source-headers.h fmt::fmt)

# jebena_library(NAME FOLDERS ... [PUBLIC ...] [PRIVATE ...]) builds the folders' sources as
# libjebena-NAME. A library is the unit of loading, so costly dependencies get one of their own.
function(jebena_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;PUBLIC;PRIVATE")
  list(TRANSFORM arg_FOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(jebena-${name} SHARED ${sources})
  target_include_directories(jebena-${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(jebena-${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT OpenMP::OpenMP_CXX IN_LIST arg_PRIVATE)  # Its flag changes what the headers mean.
    target_precompile_headers(jebena-${name} REUSE_FROM library-headers)
  endif()
endfunction()

# jebena_programs(SUBJECT LIBRARY...) makes a program of each file in bin/SUBJECT.
function(jebena_programs subject)
  file(GLOB sources CONFIGURE_DEPENDS bin/${subject}/*.cc)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
    target_precompile_headers(${name} REUSE_FROM program-headers)
  endforeach()
endfunction()

jebena_library(base FOLDERS base io cli matrix PUBLIC fmt::fmt Threads::Threads
  nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(base/log.cc PROPERTIES
  COMPILE_DEFINITIONS JEBENA_VERSION="${PROJECT_VERSION}")
jebena_library(feat-transform FOLDERS feat/transform PUBLIC jebena-base)
jebena_library(feat FOLDERS feat feat/audio feat/augment
  PUBLIC jebena-feat-transform PRIVATE PkgConfig::SndFile PkgConfig::Mpg123)
if(JEBENA_FFMPEG AND FFmpeg_FOUND)
  jebena_library(ffmpeg FOLDERS feat/ffmpeg PUBLIC jebena-feat PRIVATE PkgConfig::FFmpeg)
endif()
jebena_library(text FOLDERS text PUBLIC jebena-base PRIVATE PkgConfig::ICU)
jebena_library(hmm FOLDERS hmm PUBLIC jebena-base)
jebena_library(examples FOLDERS examples PUBLIC jebena-base)
jebena_library(linalg FOLDERS matrix/linalg
  PUBLIC jebena-base PRIVATE PkgConfig::LAPACKE PkgConfig::OpenBLAS)
jebena_library(ivector FOLDERS feat/ivector PUBLIC jebena-feat-transform PRIVATE jebena-linalg)

jebena_library(cudamatrix FOLDERS cudamatrix cudamatrix/ops PUBLIC jebena-base
  PRIVATE ${CMAKE_DL_LIBS})
if(NVTX_INCLUDE_DIR)
  target_compile_definitions(jebena-cudamatrix PRIVATE JEBENA_HAVE_NVTX)
  target_include_directories(jebena-cudamatrix SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
endif()

jebena_library(device FOLDERS cudamatrix/cpu cudamatrix/device
  PUBLIC jebena-cudamatrix PRIVATE PkgConfig::Highway PkgConfig::OpenBLAS OpenMP::OpenMP_CXX)
# Each instruction set is one more compilation of the kernels, and SSE4 came two years after this.
# The kernels keep vectors in arrays, so their length must be fixed.
target_compile_definitions(jebena-device PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY)
  target_compile_definitions(jebena-device PRIVATE JEBENA_HAVE_ONEDNN)
  target_include_directories(jebena-device SYSTEM PRIVATE ${ONEDNN_INCLUDE_DIR})
  target_link_libraries(jebena-device PRIVATE ${ONEDNN_LIBRARY})
endif()
include(cudamatrix/plug-ins.cmake)
set_source_files_properties(cudamatrix/device/families.cc PROPERTIES COMPILE_DEFINITIONS
  JEBENA_HAS_GPU_FAMILY=$<OR:$<TARGET_EXISTS:jebena-cuda>,$<TARGET_EXISTS:jebena-opencl>>)

jebena_library(nnet
  FOLDERS nnet nnet/components nnet/network nnet/plan nnet/computer nnet/inference nnet/xconfig
    nnet/xconfig/layers nnet/model
  PUBLIC jebena-cudamatrix jebena-hmm PRIVATE jebena-linalg)
jebena_library(train FOLDERS train train/lda train/optimizer train/workers
  PUBLIC jebena-nnet jebena-examples PRIVATE jebena-linalg OpenMP::OpenMP_CXX)

jebena_library(fst FOLDERS fst PUBLIC jebena-base)
jebena_library(lang FOLDERS fst/algorithms lang
  PUBLIC jebena-fst jebena-hmm jebena-text PRIVATE OpenFst ZLIB::ZLIB)
# OpenFst 1.7 uses members of std::allocator that C++20 removed. 1.8 keeps the address of a key for
# the length of a look-up, which GCC reports even in a system header.
set_source_files_properties(fst/algorithms/algorithms.cc PROPERTIES
  COMPILE_OPTIONS "-std=c++17;-O2;$<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>"
  SKIP_PRECOMPILE_HEADERS ON)
jebena_library(chain-examples FOLDERS chain/examples PUBLIC jebena-fst jebena-examples)
jebena_library(chain-prepare FOLDERS chain/prepare
  PUBLIC jebena-chain-examples jebena-lang jebena-decode)
jebena_library(chain FOLDERS chain/objective PUBLIC jebena-chain-examples jebena-train)
jebena_library(fit FOLDERS train/loader train/fit chain/loader
  PUBLIC jebena-chain jebena-chain-prepare jebena-feat jebena-ivector)
if(OpenMPI_FOUND)
  jebena_library(mpi FOLDERS train/mpi PUBLIC jebena-base PRIVATE PkgConfig::OpenMPI)
  target_compile_definitions(jebena-mpi PRIVATE OMPI_SKIP_MPICXX)
  add_dependencies(jebena-fit jebena-mpi)
endif()
if(TARGET jebena-cuda AND TARGET nccl)
  jebena_library(nccl FOLDERS train/nccl PUBLIC jebena-cuda PRIVATE nccl)
  add_dependencies(jebena-fit jebena-nccl)
endif()
jebena_library(decode FOLDERS decode PUBLIC jebena-fst jebena-hmm)
jebena_library(search FOLDERS decode/search PUBLIC jebena-decode jebena-nnet)
jebena_library(words FOLDERS decode/words PUBLIC jebena-decode jebena-text)
jebena_library(rescoring FOLDERS decode/rescoring PUBLIC jebena-decode jebena-lang)
jebena_library(vosk FOLDERS exchange/vosk
  PUBLIC jebena-search jebena-rescoring jebena-feat jebena-ivector)
jebena_library(speech FOLDERS speech PUBLIC jebena-vosk jebena-words)
jebena_library(hugging-face FOLDERS exchange/hugging-face PUBLIC jebena-nnet PRIVATE jebena-text)

if(ONNX_INCLUDE_DIR AND ONNX_LIBRARY AND Protobuf_FOUND)
  jebena_library(exchange FOLDERS exchange/onnx PUBLIC jebena-nnet jebena-feat
    PRIVATE ${ONNX_LIBRARY} PkgConfig::Protobuf)
  target_include_directories(jebena-exchange SYSTEM PRIVATE ${ONNX_INCLUDE_DIR})
  set_source_files_properties(exchange/onnx/onnx-file.cc PROPERTIES
    COMPILE_DEFINITIONS "ONNX_NAMESPACE=onnx;ONNX_ML=1" SKIP_PRECOMPILE_HEADERS ON)
  jebena_programs(exchange jebena-exchange)
endif()

jebena_programs(table jebena-base)
jebena_programs(feat jebena-feat jebena-ivector jebena-linalg)
jebena_programs(hmm jebena-hmm)
jebena_programs(egs jebena-examples jebena-text)
jebena_programs(model jebena-train jebena-device)
jebena_programs(compute jebena-train jebena-device)
jebena_programs(text jebena-text jebena-fst)
jebena_programs(lang jebena-lang)
jebena_programs(chain-egs jebena-chain-examples)
jebena_programs(chain-prepare jebena-chain-prepare)
jebena_programs(chain jebena-chain jebena-device)
jebena_programs(fit jebena-fit jebena-device)
jebena_programs(score jebena-words)
jebena_programs(decode jebena-search jebena-device)
jebena_programs(rescore jebena-rescoring)
jebena_programs(vosk jebena-vosk jebena-device)
jebena_programs(speech jebena-speech jebena-device)
jebena_programs(hugging-face jebena-hugging-face)

include(${PROJECT_SOURCE_DIR}/cmake/front.cmake)  # Last, since it lists the programs.
