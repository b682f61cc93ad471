// Highway compiles this file once per instruction set, as it does kernels.cc. The kernel is our
// own, since oneDNN cannot keep packed weights with AVX2, and must widen every pair of products.
#include "cudamatrix/cpu/int8-gemm.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>
#include <memory>
#include <type_traits>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cudamatrix/cpu/int8-gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace jebena::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if !HWY_ARCH_X86 || HWY_TARGET > HWY_SSE4
bool HasKernel() { return false; }
bool Run(const op::TdnnGemm& /*op*/, const Threads& /*threads*/) { return false; }
#else

#include "cudamatrix/cpu/loops-inl.h"
#include "cudamatrix/cpu/quantizing-inl.h"

// With two vectors per row, half the registers hold sums.
constexpr int kTall = HWY_TARGET == HWY_AVX3 ? 8 : 4;
constexpr int kBlockBytes = kTall * 40 << 10;  // Of weights, which stay in the second-level cache.
constexpr int kMostBlockCols = 1024;

// Narrower taps gain little, and are mostly features, whose columns differ too much in scale.
constexpr int kLeastDepth = 64;
constexpr int kLeastCols = 16;

using Integers = hn::RebindToSigned<Whole>;
using Quads = hn::Vec<Integers>;

// Highway has no products of bytes. Both add to each lane the products of a run, given as two
// unsigned quads and two signed ones.
struct ByNarrowSums {
  static HWY_INLINE void Add(Quads& sum, Quads x0, Quads x1, Quads w0, Quads w1) {
    const hn::Repartition<int16_t, Integers> narrow;
    const auto pairs = [](Quads x, Quads w) HWY_ATTR -> hn::Vec<decltype(narrow)> {
#if HWY_TARGET == HWY_SSE4
      return {_mm_maddubs_epi16(x.raw, w.raw)};
#elif HWY_TARGET == HWY_AVX2
      return {_mm256_maddubs_epi16(x.raw, w.raw)};
#else
      return {_mm512_maddubs_epi16(x.raw, w.raw)};
#endif
    };
    Quads unused = sum;  // Only other processors keep a second sum.
    sum = hn::ReorderWidenMulAccumulate(Integers(), hn::Add(pairs(x0, w0), pairs(x1, w1)),
                                        hn::Set(narrow, 1), sum, unused);
    asm volatile("" : "+v"(sum.raw));  // Else GCC puts all products first, and spills them.
  }
};

// In assembly, which spares compiling every kernel for one more instruction set.
struct ByVnni {
  static HWY_INLINE void Add(Quads& sum, Quads x0, Quads x1, Quads w0, Quads w1) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x0.raw), "v"(w0.raw));
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x1.raw), "v"(w1.raw));
  }
};

// What kTall rows of the result have gathered, for a block of columns.
struct alignas(Quads) Strip {
  std::array<std::array<float, kMostBlockCols>, kTall> rows;
};

HWY_INLINE Quads Broadcast(const uint8_t* quad) {
  int32_t bits = 0;
  std::memcpy(&bits, quad, sizeof(bits));
  return hn::Set(Integers(), bits);
}

// The strip's panel at `col` = or += the sources times the weights.
template <class Products>
HWY_INLINE void MultiplyPanel(Strip& strip, int col, WriteMode mode,
                              const QuantizedRow* const* sources, Panel& panel, int depth) {
  const Whole d;
  std::array<Quads, size_t{2} * kTall> sums;
  sums.fill(hn::Zero(Integers()));
  const auto* weights = reinterpret_cast<const int32_t*>(panel.levels());
  for (ptrdiff_t k = 0; k < depth; k += kRun, weights += ptrdiff_t{2} * kPanel) {
    const auto load = [=](ptrdiff_t i)
                          HWY_ATTR { return hn::Load(Integers(), weights + i * kLanes); };
    const std::array w = {load(0), load(1), load(2), load(3)};
#pragma GCC unroll kTall
    for (size_t row = 0; row < kTall; ++row) {
      const Quads x0 = Broadcast(sources[row]->levels + k);
      const Quads x1 = Broadcast(sources[row]->levels + k + kQuad);
      Products::Add(sums[2 * row], x0, x1, w[0], w[2]);
      Products::Add(sums[2 * row + 1], x0, x1, w[1], w[3]);
    }
  }
#pragma GCC unroll 2 * kTall
  for (size_t i = 0; i < sums.size(); ++i) {
    const QuantizedRow& source = *sources[i / 2];
    const size_t lane = i % 2 * kLanes;
    float* out = &strip.rows[i / 2][col + lane];
    auto y = mode == WriteMode::kAccumulate ? hn::Load(d, out) : hn::Zero(d);
    y = hn::MulAdd(hn::Set(d, source.least), hn::Load(d, &panel.sums[lane]), y);
    y = hn::MulAdd(hn::Set(d, source.mean), hn::Load(d, &panel.shortfalls[lane]), y);
    const auto step = hn::Mul(hn::Set(d, source.step), hn::Load(d, &panel.steps[lane]));
    hn::Store(hn::MulAdd(hn::ConvertTo(d, sums[i]), step, y), d, out);
  }
}

// `out` is where the strip will go, and meanwhile comes into the cache.
template <class Products>
HWY_NOINLINE void MultiplyStrip(Strip& strip, const std::deque<Tap>& taps, int top, int left,
                                const CuSubMatrix& out) {
  WriteMode mode = WriteMode::kOverwrite;
  for (const Tap& tap : taps) {
    for (int col = 0; col < out.cols(); col += kPanel) {
      for (int row = 0; mode == WriteMode::kOverwrite && row < out.rows(); ++row) {
        __builtin_prefetch(RowData(out, row) + col);
      }
      MultiplyPanel<Products>(strip, col, mode, &tap.sources[top], tap.weights.PanelOf(left + col),
                              tap.weights.depth());
    }
    mode = WriteMode::kAccumulate;
  }
}

auto BestMultiplyStrip() {
#if HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return &MultiplyStrip<ByVnni>;
#endif
  return &MultiplyStrip<ByNarrowSums>;
}

void Finish(const op::TdnnGemm& op, const float* product, int row, int left, int cols) {
  float* out = RowData(op.out, row) + left;
  const float* addend = op.mode == WriteMode::kAccumulate ? out
                        : op.bias.empty()                 ? nullptr
                                                          : RowData(op.bias) + left;
  ForEachVector(0, cols, [=, applies_relu = op.applies_relu](auto d, int col) HWY_ATTR {
    auto y = hn::LoadU(d, product + col);
    if (addend != nullptr) y = hn::Add(y, hn::LoadU(d, addend + col));
    hn::StoreU(applies_relu ? hn::IfThenZeroElse(hn::Lt(y, hn::Zero(d)), y) : y, d, out + col);
  });
}

bool Suits(const op::TdnnGemm& op) {
  return !op.x.empty() && op.x_squares.empty() && op.out.cols() >= kLeastCols &&
         std::all_of(op.x.begin(), op.x.end(), [](const CuTile& tile) {
           return tile.view.cols() >= kLeastDepth && tile.view.cols() <= kMostDepth;
         });
}

bool HasKernel() { return true; }

bool Run(const op::TdnnGemm& op, const Threads& threads) {
  if (!Suits(op)) return false;
  const QuantizedOperands operands(op, RoundUp(op.out.rows(), kTall), threads);
  int depth = 0;
  for (const Tap& tap : operands.taps()) depth += tap.weights.depth();
  const int block_cols = std::clamp(kBlockBytes / depth / kPanel * kPanel, kPanel, kMostBlockCols);
  const auto multiply = BestMultiplyStrip();
  const int64_t cost = int64_t{depth} * op.out.cols() / kPanel;
  threads.Split(op.out.rows(), kTall, cost, [&](int begin, int end) HWY_ATTR {
    Strip strip;
    for (int left = 0; left < op.out.cols(); left += block_cols) {
      const int cols = std::min(block_cols, op.out.cols() - left);
      for (int top = begin; top < end; top += kTall) {
        const int rows = std::min(kTall, end - top);
        multiply(strip, operands.taps(), top, left, op.out.Rows(top, rows).Cols(left, cols));
        for (int row = 0; row < rows; ++row)
          Finish(op, strip.rows[row].data(), top + row, left, cols);
      }
    }
  });
  return true;
}
#endif

}  // namespace
}  // namespace jebena::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jebena::cpu {

HWY_EXPORT(HasKernel);
HWY_EXPORT(Run);

bool HasInt8Gemm() { return HWY_DYNAMIC_DISPATCH(HasKernel)(); }

bool GemmInInt8(const op::TdnnGemm& op, const Threads& threads) {
  return HWY_DYNAMIC_DISPATCH(Run)(op, threads);
}

}  // namespace jebena::cpu
#endif
