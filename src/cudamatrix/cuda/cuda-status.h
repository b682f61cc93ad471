#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "base/error.h"

namespace jebena::cuda {

inline void Check(cudaError_t status, std::string_view what) {
  if (status != cudaSuccess) throw Error("CUDA: cannot {}: {}", what, cudaGetErrorString(status));
}

inline void Check(cublasStatus_t status, std::string_view what) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw Error("cuBLAS: cannot {}: {}", what, cublasGetStatusString(status));
  }
}

}  // namespace jebena::cuda
