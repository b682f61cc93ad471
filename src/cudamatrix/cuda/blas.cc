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
cublasComputeType_t ComputeType(const ColumnMajorGemm& gemm) {
  switch (gemm.a.type == ElementType::kFloat32 ? gemm.precision : Precision::kFloat) {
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

cublasOperation_t OperationOnA(const ColumnMajorGemm& gemm) {
  return gemm.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
}
cublasOperation_t OperationOnB(const ColumnMajorGemm& gemm) {
  return gemm.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
}

// Of every column, in bytes. Unless told, the heuristic assumes the most.
uint32_t Alignment(const ColumnMajorGemm::Operand& operand) {
  constexpr uintptr_t kMost = 256;
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(operand.data) |
                                SizeOf(operand.type) * operand.leading_dim | kMost);
}

// A GEMM as cuBLASLt wants it. The descriptors are plain values, with nothing to release.
struct Matmul {
  explicit Matmul(const ColumnMajorGemm& gemm) {
    Check(cublasLtMatmulDescInit(&operation, ComputeType(gemm), CUDA_R_32F), kDescribe);
    Set(CUBLASLT_MATMUL_DESC_TRANSA, OperationOnA(gemm));
    Set(CUBLASLT_MATMUL_DESC_TRANSB, OperationOnB(gemm));
    if (gemm.bias != nullptr) {
      Set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
      Set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, gemm.bias);
    }

    // A layout has the shape in memory, before any transposition.
    gemm.transpose_a ? Lay(a, gemm.a, gemm.k, gemm.m) : Lay(a, gemm.a, gemm.m, gemm.k);
    gemm.transpose_b ? Lay(b, gemm.b, gemm.n, gemm.k) : Lay(b, gemm.b, gemm.k, gemm.n);
    Lay(c, gemm.addend.value_or(gemm.c), gemm.m, gemm.n);
    Lay(d, gemm.c, gemm.m, gemm.n);

    Check(cublasLtMatmulPreferenceInit(&preference), kDescribe);
    Set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kWorkspaceBytes);
    Set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, Alignment(gemm.a));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, Alignment(gemm.b));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, Alignment(gemm.addend.value_or(gemm.c)));
    Set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, Alignment(gemm.c));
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
  if (gemm.batch > 1) {
    return Check(cublasGemmStridedBatchedEx(plain_.get(), OperationOnA(gemm), OperationOnB(gemm),
                                            gemm.m, gemm.n, gemm.k, &gemm.alpha, gemm.a.data,
                                            TypeOf(gemm.a), gemm.a.leading_dim, gemm.a.batch_stride,
                                            gemm.b.data, TypeOf(gemm.b), gemm.b.leading_dim,
                                            gemm.b.batch_stride, &gemm.beta, gemm.c.data,
                                            TypeOf(gemm.c), gemm.c.leading_dim, gemm.c.batch_stride,
                                            gemm.batch, ComputeType(gemm), CUBLAS_GEMM_DEFAULT),
                 "multiply");
  }
  if (gemm.bias == nullptr && !gemm.addend) {
    return Check(
        cublasGemmEx(plain_.get(), OperationOnA(gemm), OperationOnB(gemm), gemm.m, gemm.n, gemm.k,
                     &gemm.alpha, gemm.a.data, TypeOf(gemm.a), gemm.a.leading_dim, gemm.b.data,
                     TypeOf(gemm.b), gemm.b.leading_dim, &gemm.beta, gemm.c.data, TypeOf(gemm.c),
                     gemm.c.leading_dim, ComputeType(gemm), CUBLAS_GEMM_DEFAULT),
        "multiply");
  }
  Matmul matmul(gemm);
  const std::optional<cublasLtMatmulAlgo_t> kernel = matmul.FindKernel(fusing_.get());
  JEBENA_CHECK(kernel.has_value());
  Check(cublasLtMatmul(fusing_.get(), &matmul.operation, &gemm.alpha, gemm.a.data, &matmul.a,
                       gemm.b.data, &matmul.b, &gemm.beta, gemm.addend.value_or(gemm.c).data,
                       &matmul.c, gemm.c.data, &matmul.d, &*kernel, workspace_.get(),
                       kWorkspaceBytes, stream_),
        "multiply");
}

}  // namespace jebena::cuda
