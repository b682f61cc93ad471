// cuBLAS and cuBLASLt, on column-major CBLAS. The descriptors are the real library's.
#include <cblas.h>
#include <cublasLt.h>
#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "cudamatrix/cuda/mock/gpu.h"

// The names are NVIDIA's.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
using namespace jebena::mock;  // NOLINT(google-build-using-namespace)

struct cublasContext {
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  bool sums_in_float = false;
};
struct cublasLtContext {};

namespace {

// As it lies in memory.
struct Layout {
  int rows;
  int cols;
  int leading_dim;
  cudaDataType type = CUDA_R_32F;

  [[nodiscard]] ptrdiff_t element_bytes() const { return type == CUDA_R_32F ? 4 : 2; }
};

struct Gemm {
  cublasOperation_t on_a, on_b;
  const void *a, *b;
  void* c;
  Layout of_a, of_b, of_c;
  float alpha, beta;
  cublasComputeType_t type;
  const void* bias = nullptr;  // Of the type of C.
  bool applies_relu = false;
  bool is_wrong = false;
  bool is_launch = true;  // Of a batch, only the first is.
  // What beta multiplies.
  const void* addend = c;
  Layout of_addend = of_c;
};

// Keeps as many bits of each mantissa as the compute type does.
std::vector<float> Rounded(const void* data, const Layout& layout, cublasComputeType_t type) {
  const int lost = type == CUBLAS_COMPUTE_32F ? 0 : type == CUBLAS_COMPUTE_32F_FAST_16BF ? 16 : 13;
  std::vector<float> values;
  for (ptrdiff_t col = 0; col < layout.cols; ++col) {
    for (ptrdiff_t i = col * layout.leading_dim; i < col * layout.leading_dim + layout.rows; ++i) {
      values.push_back(
          layout.type == CUDA_R_32F
              ? static_cast<const float*>(data)[i]
              : std::bit_cast<float>(uint32_t{static_cast<const uint16_t*>(data)[i]} << 16));
    }
  }
  for (float& value : values) {
    if (lost == 0 || std::isnan(value)) continue;
    value =
        std::bit_cast<float>((std::bit_cast<uint32_t>(value) + (1U << lost >> 1)) & ~0U << lost);
  }
  return values;
}

void Compute(const Gemm& g, int inner) {
  const auto [rows, cols, leading_dim, type] = g.of_c;
  std::vector<float> c = Rounded(g.addend, g.of_addend, CUBLAS_COMPUTE_32F);
  cblas_sgemm(CblasColMajor, g.on_a == CUBLAS_OP_T ? CblasTrans : CblasNoTrans,
              g.on_b == CUBLAS_OP_T ? CblasTrans : CblasNoTrans, rows, cols, inner, g.alpha,
              Rounded(g.a, g.of_a, g.type).data(), g.of_a.rows, Rounded(g.b, g.of_b, g.type).data(),
              g.of_b.rows, g.beta, c.data(), rows);
  const std::vector<float> bias = g.bias == nullptr
                                      ? std::vector<float>(rows)
                                      : Rounded(g.bias, {rows, 1, rows, type}, CUBLAS_COMPUTE_32F);
  if (g.is_wrong) Spoil(c.front());
  for (ptrdiff_t i = 0; i < std::ssize(c); ++i) {
    float value = c[i] + bias[i % rows];
    if (g.applies_relu) value = std::fmax(value, 0.0F);  // NaN may become 0.
    const ptrdiff_t place = i / rows * leading_dim + i % rows;
    if (type == CUDA_R_32F) {
      static_cast<float*>(g.c)[place] = value;
    } else {
      const auto bits = std::bit_cast<uint32_t>(value);
      static_cast<uint16_t*>(g.c)[place] =
          std::isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
  }
}

void CheckOperand(const void* data, const Layout& layout) {
  Demand(layout.rows > 0 && layout.cols > 0 && layout.leading_dim >= layout.rows,
         "a leading dimension covers a column");
  OnGpu(data, layout.element_bytes() *
                  (size_t{1} * (layout.cols - 1) * layout.leading_dim + layout.rows));
}

void Queue(std::string_view call, cudaStream_t stream, Gemm g) {
  g.is_wrong = IsWrong(call) || (g.type != CUBLAS_COMPUTE_32F && IsWrong("tensor-cores"));
  const bool turns_a = g.on_a == CUBLAS_OP_T;
  const bool turns_b = g.on_b == CUBLAS_OP_T;
  const int inner = turns_a ? g.of_a.rows : g.of_a.cols;
  Demand(g.of_c.rows == (turns_a ? g.of_a.cols : g.of_a.rows) &&
             g.of_c.cols == (turns_b ? g.of_b.rows : g.of_b.cols) &&
             inner == (turns_b ? g.of_b.cols : g.of_b.rows),
         "the shapes must agree");
  Demand(g.of_a.type == g.of_b.type &&
             (g.of_a.type == CUDA_R_32F ? g.of_c.type == CUDA_R_32F : g.type == CUBLAS_COMPUTE_32F),
         "the types are among those that cuBLAS lists");
  CheckOperand(g.a, g.of_a);
  CheckOperand(g.b, g.of_b);
  CheckOperand(g.c, g.of_c);
  CheckOperand(g.addend, g.of_addend);
  if (g.bias != nullptr) OnGpu(g.bias, g.of_c.element_bytes() * g.of_c.rows);
  Submit(stream, {.run = [g, inner] { Compute(g, inner); },
                  .memory = {g.a, g.b, g.c, g.bias, g.addend},
                  .is_launch = g.is_launch});
}

cublasStatus_t Multiply(const char* call, cublasHandle_t handle, cublasOperation_t on_a,
                        cublasOperation_t on_b, int m, int n, int k, const void* alpha,
                        const void* a, cudaDataType a_type, int lda, int64_t a_stride,
                        const void* b, cudaDataType b_type, int ldb, int64_t b_stride,
                        const void* beta, void* c, cudaDataType c_type, int ldc, int64_t c_stride,
                        int batch, cublasComputeType_t type) {
  return CallAnyTime(call, [&] {
    Demand(c_type == CUDA_R_32F || handle->sums_in_float,
           "by default it may sum in the result's type");
    Demand(handle->workspace != nullptr, "without a workspace, it allocates during a capture");
    Demand(batch == 1 || c_stride != 0, "the results of a batch do not overlap");
    const Layout of_a = on_a == CUBLAS_OP_T ? Layout{k, m, lda, a_type} : Layout{m, k, lda, a_type};
    const Layout of_b = on_b == CUBLAS_OP_T ? Layout{n, k, ldb, b_type} : Layout{k, n, ldb, b_type};
    const Layout of_c{m, n, ldc, c_type};
    for (int i = 0; i < batch; ++i) {
      Queue(call, handle->stream,
            {on_a, on_b, static_cast<const std::byte*>(a) + i * a_stride * of_a.element_bytes(),
             static_cast<const std::byte*>(b) + i * b_stride * of_b.element_bytes(),
             static_cast<std::byte*>(c) + i * c_stride * of_c.element_bytes(), of_a, of_b, of_c,
             *static_cast<const float*>(alpha), *static_cast<const float*>(beta), type, nullptr,
             false, false, i == 0});
    }
  });
}

void CheckWorkspace(const void* workspace, size_t bytes) {
  Demand(reinterpret_cast<uintptr_t>(OnGpu(workspace, bytes)) % 256 == 0,
         "a workspace is aligned to 256 bytes");
}

template <class T, class Function, class Descriptor, class Name>
T Attribute(Function get, Descriptor descriptor, Name name) {
  T value{};
  size_t written = 0;
  Demand(get(descriptor, name, &value, sizeof(T), &written) == CUBLAS_STATUS_SUCCESS,
         "a descriptor must be initialised");
  return value;
}

Layout LayoutOf(cublasLtMatrixLayout_t layout) {
  const auto get = [&](cublasLtMatrixLayoutAttribute_t name) {
    return static_cast<int>(Attribute<int64_t>(cublasLtMatrixLayoutGetAttribute, layout, name));
  };
  return {get(CUBLASLT_MATRIX_LAYOUT_ROWS), get(CUBLASLT_MATRIX_LAYOUT_COLS),
          get(CUBLASLT_MATRIX_LAYOUT_LD),
          static_cast<cudaDataType>(Attribute<uint32_t>(cublasLtMatrixLayoutGetAttribute, layout,
                                                        CUBLASLT_MATRIX_LAYOUT_TYPE))};
}

template <class T>
T Described(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name) {
  return Attribute<T>(cublasLtMatmulDescGetAttribute, operation, name);
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return Call(__func__, [&] { *handle = new cublasContext; });
}
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return Call(__func__, [&] { delete handle; });
}
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return Call(__func__, [&] { *handle = {stream, nullptr}; });
}
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  return Call(__func__, [&] {
    CheckWorkspace(workspace, bytes);
    handle->workspace = workspace;
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return Call(__func__, [&] {
    handle->sums_in_float = (mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) != 0;
  });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int lda, const void* b, cudaDataType b_type,
                            int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t type, cublasGemmAlgo_t /*algorithm*/) {
  return Multiply(__func__, handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb,
                  0, beta, c, c_type, ldc, 0, 1, type);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t on_a,
                                          cublasOperation_t on_b, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long a_stride, const void* b,
                                          cudaDataType b_type, int ldb, long long b_stride,
                                          const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_stride, int batch, cublasComputeType_t type,
                                          cublasGemmAlgo_t /*algorithm*/) {
  return Multiply(__func__, handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type,
                  ldb, b_stride, beta, c, c_type, ldc, c_stride, batch, type);
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return Call(__func__, [&] { *handle = new cublasLtContext; });
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return Call(__func__, [&] { delete handle; });
}

// Its kernel needs all the alignment that it is promised, and it has none for less than 16 bytes.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatmulPreference_t preference, int /*wanted*/,
                                              cublasLtMatmulHeuristicResult_t* best, int* count) {
  return CallAnyTime(__func__, [&] {
    *count = 1;
    best->state = CUBLAS_STATUS_SUCCESS;
    uint64_t* needed = best->algo.data;
    for (const auto name :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      *needed = Attribute<uint32_t>(cublasLtMatmulPreferenceGetAttribute, preference, name);
      if (*needed++ < 16) *count = 0;
    }
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t of_a,
                              const void* b, cublasLtMatrixLayout_t of_b, const void* beta,
                              const void* c, cublasLtMatrixLayout_t of_c, void* d,
                              cublasLtMatrixLayout_t of_d, const cublasLtMatmulAlgo_t* algorithm,
                              void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  return CallAnyTime(__func__, [&] {
    Demand(LayoutOf(of_c).type == LayoutOf(of_d).type &&
               LayoutOf(of_c).rows == LayoutOf(of_d).rows &&
               LayoutOf(of_c).cols == LayoutOf(of_d).cols,
           "C and D have one type and shape");
    CheckWorkspace(workspace, workspace_bytes);
    const uint64_t* needed = algorithm->data;
    for (const auto& [data, layout] : {std::pair(a, of_a), {b, of_b}, {c, of_c}, {d, of_d}}) {
      const size_t pitch = LayoutOf(layout).element_bytes() * LayoutOf(layout).leading_dim;
      Demand((reinterpret_cast<uintptr_t>(data) | pitch) % *needed++ == 0,
             "each column is as aligned as the heuristic was told");
    }
    const auto epilogue = Described<uint32_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE);
    const auto* bias = Described<const void*>(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER);
    const bool applies_relu = (epilogue & CUBLASLT_EPILOGUE_RELU) != 0;
    Demand(((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) == (bias != nullptr),
           "a bias goes with its epilogue");
    Demand(reinterpret_cast<uintptr_t>(bias) % 16 == 0, "a kernel may load the bias as vectors");
    if (bias != nullptr) Record("with bias");
    Queue("cublasLtMatmul", stream,
          {Described<cublasOperation_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA),
           Described<cublasOperation_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB), a, b, d,
           LayoutOf(of_a), LayoutOf(of_b), LayoutOf(of_d), *static_cast<const float*>(alpha),
           *static_cast<const float*>(beta),
           Described<cublasComputeType_t>(operation, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE), bias,
           applies_relu, false, true, c, LayoutOf(of_c)});
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
