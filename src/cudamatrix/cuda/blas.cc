#include "cudamatrix/cuda/blas.h"

#include <bit>
#include <cstdint>
#include <optional>

namespace jebena::cuda {
namespace {

constexpr uint64_t kWorkspaceBytes = 32 << 20;  // What NVIDIA advises for Hopper.
constexpr std::string_view kDescribe = "describe a GEMM";

cudaDataType TypeOf(const ColumnMajorGemm::Operand& operand) {
  return operand.type == ElementType::kFloat32 ? CUDA_R_32F : CUDA_R_16BF;
}

// cuBLAS has the rounding types for f32 operands only.
cublasComputeType_t ComputeType(const ColumnMajorGemm& p) {
  switch (p.a.type == ElementType::kFloat32 ? p.precision : Precision::kFloat) {
    case Precision::kTf32:
      return CUBLAS_COMPUTE_32F_FAST_TF32;
    case Precision::kHalf:
      return CUBLAS_COMPUTE_32F_FAST_16F;
    case Precision::kBfloat16:
      return CUBLAS_COMPUTE_32F_FAST_16BF;
    default:
      return CUBLAS_COMPUTE_32F;
  }
}

cublasOperation_t OperationOnA(const ColumnMajorGemm& p) {
  return p.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
}
cublasOperation_t OperationOnB(const ColumnMajorGemm& p) {
  return p.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
}

// Of every column, in bytes. Unless told, the heuristic assumes the most.
uint32_t Alignment(const ColumnMajorGemm::Operand& operand) {
  constexpr uintptr_t kMost = 256;
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(operand.data) |
                                SizeOf(operand.type) * operand.leading_dim | kMost);
}

// A GEMM as cuBLASLt wants it. The descriptors are plain values, with nothing to release.
struct Matmul {
  explicit Matmul(const ColumnMajorGemm& p) {
    Check(cublasLtMatmulDescInit(&operation, ComputeType(p), CUDA_R_32F), kDescribe);
    Set(CUBLASLT_MATMUL_DESC_TRANSA, OperationOnA(p));
    Set(CUBLASLT_MATMUL_DESC_TRANSB, OperationOnB(p));
    if (p.bias != nullptr) {
      Set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
      Set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.bias);
    }

    // A layout has the shape in memory, before any transposition.
    p.transpose_a ? Lay(a, p.a, p.k, p.m) : Lay(a, p.a, p.m, p.k);
    p.transpose_b ? Lay(b, p.b, p.n, p.k) : Lay(b, p.b, p.k, p.n);
    Lay(c, p.addend.value_or(p.c), p.m, p.n);
    Lay(d, p.c, p.m, p.n);

    Check(cublasLtMatmulPreferenceInit(&preference), kDescribe);
    Set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kWorkspaceBytes);
    Set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, Alignment(p.a));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, Alignment(p.b));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, Alignment(p.addend.value_or(p.c)));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, Alignment(p.c));
  }

  template <class T>
  void Set(cublasLtMatmulDescAttributes_t name, T value) {
    Check(cublasLtMatmulDescSetAttribute(&operation, name, &value, sizeof(T)), kDescribe);
  }
  template <class T>
  void Set(cublasLtMatmulPreferenceAttributes_t name, T value) {
    Check(cublasLtMatmulPreferenceSetAttribute(&preference, name, &value, sizeof(T)), kDescribe);
  }
  static void Lay(cublasLtMatrixLayoutOpaque_t& layout, const ColumnMajorGemm::Operand& operand,
                  int rows, int cols) {
    Check(cublasLtMatrixLayoutInit(&layout, TypeOf(operand), rows, cols, operand.leading_dim),
          kDescribe);
  }

  // cuBLASLt remembers its answers.
  std::optional<cublasLtMatmulAlgo_t> FindKernel(cublasLtHandle_t handle) {
    cublasLtMatmulHeuristicResult_t best{};
    int count = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(handle, &operation, &a, &b, &c, &d,
                                                                 &preference, 1, &best, &count);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return std::nullopt;
    Check(status, "choose a kernel for a GEMM");
    if (count == 0 || best.state != CUBLAS_STATUS_SUCCESS) return std::nullopt;
    return best.algo;
  }

  cublasLtMatmulDescOpaque_t operation{};
  cublasLtMatrixLayoutOpaque_t a{}, b{}, c{}, d{};
  cublasLtMatmulPreferenceOpaque_t preference{};
};

}  // namespace

Blas::Blas(cudaStream_t stream)
    : stream_(stream),
      workspace_(MakeFixedMemory(kWorkspaceBytes)),
      plain_(Create<decltype(plain_)>("start cuBLAS", cublasCreate)),
      fusing_(Create<decltype(fusing_)>("start cuBLASLt", cublasLtCreate)) {
  Check(cublasSetStream(plain_.get(), stream), "start cuBLAS");
  // Second, because setting the stream resets it.
  Check(cublasSetWorkspace(plain_.get(), workspace_.get(), kWorkspaceBytes), "start cuBLAS");
  // Else it may add the parts of a long sum in bf16.
  Check(cublasSetMathMode(plain_.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "start cuBLAS");
}

bool Blas::CanFuse(const ColumnMajorGemm& gemm) const {
  // The heuristic cannot be told how the bias is aligned, and its kernels may load it as vectors.
  constexpr uintptr_t kBiasAlignment = 16;
  return reinterpret_cast<uintptr_t>(gemm.bias) % kBiasAlignment == 0 &&
         Matmul(gemm).FindKernel(fusing_.get()).has_value();
}

void Blas::Launch(const ColumnMajorGemm& gemm) const {
  const ColumnMajorGemm& p = gemm;
  if (p.batch > 1) {
    return Check(
        cublasGemmStridedBatchedEx(
            plain_.get(), OperationOnA(p), OperationOnB(p), p.m, p.n, p.k, &p.alpha, p.a.data,
            TypeOf(p.a), p.a.leading_dim, p.a.batch_stride, p.b.data, TypeOf(p.b), p.b.leading_dim,
            p.b.batch_stride, &p.beta, p.c.data, TypeOf(p.c), p.c.leading_dim, p.c.batch_stride,
            p.batch, ComputeType(p), CUBLAS_GEMM_DEFAULT),
        "multiply");
  }
  if (p.bias == nullptr && !p.addend) {
    return Check(cublasGemmEx(plain_.get(), OperationOnA(p), OperationOnB(p), p.m, p.n, p.k,
                              &p.alpha, p.a.data, TypeOf(p.a), p.a.leading_dim, p.b.data,
                              TypeOf(p.b), p.b.leading_dim, &p.beta, p.c.data, TypeOf(p.c),
                              p.c.leading_dim, ComputeType(p), CUBLAS_GEMM_DEFAULT),
                 "multiply");
  }
  Matmul matmul(p);
  const std::optional<cublasLtMatmulAlgo_t> kernel = matmul.FindKernel(fusing_.get());
  JEBENA_CHECK(kernel.has_value());
  Check(cublasLtMatmul(fusing_.get(), &matmul.operation, &p.alpha, p.a.data, &matmul.a, p.b.data,
                       &matmul.b, &p.beta, p.addend.value_or(p.c).data, &matmul.c, p.c.data,
                       &matmul.d, &*kernel, workspace_.get(), kWorkspaceBytes, stream_),
        "multiply");
}

}  // namespace jebena::cuda
