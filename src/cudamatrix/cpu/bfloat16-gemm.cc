// Emulation takes the native path, but widens the rounded operands again before oneDNN gets them.
#include "cudamatrix/cpu/bfloat16-gemm.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/also-for-avx2.h"
#include "cudamatrix/cpu/gemm.h"
#include "cudamatrix/cpu/host-buffer.h"

#ifdef JEBENA_HAVE_ONEDNN
#include <omp.h>

#include <dnnl.hpp>
#endif

namespace jebena::cpu {
namespace {

constexpr int kDroppedBits = 16;

float Widened(uint32_t bits) { return std::bit_cast<float>(bits << kDroppedBits); }

// To the nearest, and in a tie to the even one.
JEBENA_ALSO_FOR_AVX2 void Round(uint16_t* out, const float* in, int count) {
  constexpr uint32_t kBelowHalf = 0x7fff;
  constexpr uint32_t kNan = 0x7fc0;
  for (int i = 0; i < count; ++i) {
    const auto bits = std::bit_cast<uint32_t>(in[i]);
    const uint32_t rounded = (bits + kBelowHalf + (bits >> kDroppedBits & 1)) >> kDroppedBits;
    out[i] = std::isnan(in[i]) ? kNan : rounded;
  }
}

// `out` is of the other type.
void CastRows(void* out, size_t stride, const CuSubMatrix& in, const Threads& threads) {
  threads.Split(in.rows(), 1, in.cols(), [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      if (in.IsPlain()) {
        Round(static_cast<uint16_t*>(out) + row * stride, RowData(in, row), in.cols());
      } else {
        const auto* bits = static_cast<const uint16_t*>(RowAddress(in, row));
        std::transform(bits, bits + in.cols(), static_cast<float*>(out) + row * stride, Widened);
      }
    }
  });
}

// Points `view` at its values in `type`, and returns what holds them if they are a copy.
std::shared_ptr<HostBuffer> Convert(CuSubMatrix& view, ElementType type, const Threads& threads) {
  if (view.type() == type) return nullptr;
  auto copy = HostBuffer::DerivedFrom(
      view, {0, 0, 0, kDroppedBits}, SizeOf(type) * view.rows() * view.cols(),
      [&](void* out) { CastRows(out, view.cols(), view, threads); });
  view = {copy.get(), 0, view.rows(), view.cols(), view.cols(), type};
  return copy;
}

#ifdef JEBENA_HAVE_ONEDNN
// The bits of an instruction set include those of its forerunners.
bool Has(dnnl_cpu_isa_t wanted) { return (dnnl_get_effective_cpu_isa() & wanted) == wanted; }

bool IsStridedColumn(const CuSubMatrix& matrix) {
  return matrix.cols() == 1 && matrix.stride() > 1;
}

// Only for GEMMs with a vector in them.
void GemmByLoops(const op::Gemm& op) {
  const auto element = [&](const CuSubMatrix& matrix, Transpose side, int row, int col) {
    if (op.transpose == side) std::swap(row, col);
    const void* values = RowAddress(matrix, row);
    return matrix.IsPlain() ? static_cast<const float*>(values)[col]
                            : Widened(static_cast<const uint16_t*>(values)[col]);
  };
  for (int row = 0; row < op.out.rows(); ++row) {
    for (int col = 0; col < op.out.cols(); ++col) {
      float sum = 0;
      for (int k = 0; k < op.depth(); ++k) {
        sum += element(op.left, Transpose::kLeft, row, k) *
               element(op.right, Transpose::kRight, k, col);
      }
      float& out = RowData(op.out, row)[col];
      out = op.scale * sum + (op.mode == WriteMode::kAccumulate ? out : 0);
    }
  }
}

// oneDNN keeps the kernels that it makes for a shape.
void RoundedGemm(const op::Gemm& op) {
  // oneDNN 3.7 takes a single column to be contiguous, whatever its stride.
  if (IsStridedColumn(op.out) || IsStridedColumn(op.left) || IsStridedColumn(op.right)) {
    return GemmByLoops(op);
  }
  using Type = dnnl::memory::data_type;
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  const auto describe = [&](const CuSubMatrix& matrix, bool is_transposed) {
    const Type type = matrix.IsPlain() ? Type::f32 : Type::bf16;
    const dnnl::memory::desc layout({matrix.rows(), matrix.cols()}, type, {matrix.stride(), 1});
    return dnnl::memory(is_transposed ? layout.permute_axes({1, 0}) : layout, kEngine,
                        RowAddress(matrix));
  };
  omp_set_num_threads(1);
  const dnnl::memory left = describe(op.left, op.transpose == Transpose::kLeft);
  const dnnl::memory right = describe(op.right, op.transpose == Transpose::kRight);
  const dnnl::memory out = describe(op.out, false);

  dnnl::post_ops afterwards;
  if (op.mode == WriteMode::kAccumulate) afterwards.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(afterwards);
  std::unordered_map<int, dnnl::memory> arguments = {
      {DNNL_ARG_SRC, left}, {DNNL_ARG_WEIGHTS, right}, {DNNL_ARG_DST, out}};
#if DNNL_VERSION_MAJOR >= 3
  float scale = op.scale;
  if (scale != 1) {
    attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0);
    arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] =
        dnnl::memory({{1}, Type::f32, dnnl::memory::format_tag::x}, kEngine, &scale);
  }
  const dnnl::matmul::primitive_desc gemm(kEngine, left.get_desc(), right.get_desc(),
                                          out.get_desc(), attributes);
#else
  attributes.set_output_scales(0, {op.scale});
  const dnnl::matmul::primitive_desc gemm({left.get_desc(), right.get_desc(), out.get_desc()},
                                          attributes, kEngine);
#endif
  dnnl::stream stream(kEngine);
  dnnl::matmul(gemm).execute(stream, arguments);
  stream.wait();
}
#else
void RoundedGemm(const op::Gemm& op) { Gemm(op, Threads(1)); }
#endif

}  // namespace

#ifdef JEBENA_HAVE_ONEDNN
bool HasBfloat16Gemm() { return Has(dnnl_cpu_isa_avx512_core_bf16); }
bool HasAmx() { return Has(dnnl_cpu_isa_avx512_core_amx); }
#else
bool HasBfloat16Gemm() { return false; }
bool HasAmx() { return false; }
#endif

void GemmInBfloat16(op::Gemm op, Bfloat16Gemm kind, const Threads& threads) {
  std::vector<std::shared_ptr<HostBuffer>> copies;
  for (CuSubMatrix* operand : {&op.left, &op.right}) {
    copies.push_back(Convert(*operand, ElementType::kBfloat16, threads));
    if (kind == Bfloat16Gemm::kNative && HasBfloat16Gemm()) continue;
    copies.push_back(Convert(*operand, ElementType::kFloat32, threads));
  }
  const CuSubMatrix out = op.out;
  copies.push_back(Convert(op.out, ElementType::kFloat32, threads));
  SplitGemm(op, threads, RoundedGemm);
  if (out.IsBfloat16()) CastRows(RowAddress(out), out.stride(), op.out, threads);
}

}  // namespace jebena::cpu
