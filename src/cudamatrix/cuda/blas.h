#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include "cudamatrix/cuda/column-major-gemm.h"
#include "cudamatrix/cuda/cuda-api.h"

namespace jebena::cuda {

template <>
inline std::string Explain(cublasStatus_t status) {
  return fmt::format("cuBLAS: {}", cublasGetStatusString(status));
}

// GEMMs on one stream: plain ones by cuBLAS, and those with a bias or an addend by cuBLASLt.
// Kernels are chosen by heuristic, never by timing, so results repeat. The ReLU epilogue is not
// used: it is not promised to keep NaN, and so could hide a diverging run.
class Blas {
 public:
  explicit Blas(cudaStream_t stream);

  // Whether there is a kernel for the GEMM's epilogue, given its shape and alignment.
  [[nodiscard]] bool CanFuse(const ColumnMajorGemm& gemm) const;

  void Launch(const ColumnMajorGemm& gemm) const;

 private:
  cudaStream_t stream_;
  FixedMemory workspace_;  // Our own, or cuBLAS would put an allocation into each graph.
  Owned<cublasHandle_t, cublasDestroy> plain_;
  Owned<cublasLtHandle_t, cublasLtDestroy> fusing_;
};

}  // namespace jebena::cuda
