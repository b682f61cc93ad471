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
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/integers.h"
#include "cudamatrix/cpu/host-buffer.h"
#include "cudamatrix/cpu/tap-groups.h"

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

// Narrower taps gain little, and are mostly features, whose columns differ too much in scale.
constexpr int kLeastDepth = 64;
constexpr int kLeastCols = 16;

using Integers = hn::RebindToSigned<Whole>;
using Quads = hn::Vec<Integers>;

// Highway has no products of bytes. Both add to each lane the products of a run, given as two
// unsigned quads and two signed ones.
struct ByNarrowSums {
  static HWY_INLINE Quads Add(Quads sum, Quads x0, Quads x1, Quads w0, Quads w1) {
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
    return sum;
  }
};

// In assembly, which spares compiling every kernel for one more instruction set.
struct ByVnni {
  static HWY_INLINE Quads Add(Quads sum, Quads x0, Quads x1, Quads w0, Quads w1) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x0.raw), "v"(w0.raw));
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x1.raw), "v"(w1.raw));
    return sum;
  }
};

// Where kTall rows of a panel are read or written.
struct Patch {
  float* data;
  ptrdiff_t stride;
};

HWY_INLINE Quads Broadcast(const uint8_t* quad) {
  int32_t bits = 0;
  std::memcpy(&bits, quad, sizeof(bits));
  return hn::Set(Integers(), bits);
}

// Not written out in its caller's fold, where Clang 14 drops the whole function without a word.
template <class Products>
HWY_INLINE Quads AddRun(Quads sum, const QuantizedRow& source, ptrdiff_t k,
                        const int32_t* weights) {
  return Products::Add(sum, Broadcast(source.levels + k), Broadcast(source.levels + k + kQuad),
                       hn::Load(Integers(), weights),
                       hn::Load(Integers(), weights + ptrdiff_t{2} * kLanes));
}

// out = max(addend + the sources times the weights, floor).
template <class Products>
HWY_NOINLINE void MultiplyPanel(Patch out, Patch addend, float floor,
                                const QuantizedRow* const* sources, Panel& panel, int depth) {
  const Whole d;
  const auto finish = [&](ptrdiff_t row, ptrdiff_t lane, Quads sum) HWY_ATTR
      __attribute__((always_inline)) {
    const QuantizedRow& source = *sources[row];
    auto y = hn::LoadU(d, addend.data + row * addend.stride + lane);
    y = hn::MulAdd(hn::Set(d, source.least), hn::Load(d, &panel.sums[lane]), y);
    y = hn::MulAdd(hn::Set(d, source.mean), hn::Load(d, &panel.shortfalls[lane]), y);
    const auto step = hn::Mul(hn::Set(d, source.step), hn::Load(d, &panel.steps[lane]));
    y = hn::MulAdd(hn::ConvertTo(d, sum), step, y);
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(y, hn::Set(d, floor)), y), d,
               out.data + row * out.stride + lane);
  };
  // The sums are parameters, which unlike an array stay in registers.
  [&]<ptrdiff_t... kSum>(std::integer_sequence<ptrdiff_t, kSum...>) HWY_ATTR {
    [&](auto... sum) HWY_ATTR {
      const auto* weights = reinterpret_cast<const int32_t*>(panel.levels());
      for (ptrdiff_t k = 0; k < depth; k += kRun, weights += ptrdiff_t{2} * kPanel) {
        ((sum = AddRun<Products>(sum, *sources[kSum / 2], k, weights + kSum % 2 * kLanes)), ...);
      }
      (finish(kSum / 2, kSum % 2 * kLanes, sum), ...);
    }((void(kSum), hn::Zero(Integers()))...);
  }
  (std::make_integer_sequence<ptrdiff_t, ptrdiff_t{2} * kTall>());
}

auto BestMultiplyPanel() {
#if HWY_TARGET <= HWY_AVX3
  if (__builtin_cpu_supports("avx512vnni")) return &MultiplyPanel<ByVnni>;
#endif
  return &MultiplyPanel<ByNarrowSums>;
}

// One thread's patches of the result. A whole one is read and written in place.
class PatchMultiplier {
 public:
  PatchMultiplier(const op::TdnnGemm& op, const std::vector<Tap>& taps)
      : op_(op), taps_(taps), bias_(RoundUp(op.out.cols(), kPanel)) {
    if (!op.bias.empty()) std::copy_n(RowData(op.bias), op.bias.cols(), bias_.begin());
  }

  void Multiply(int top, int rows, int left, int cols) {
    constexpr float kNoFloor = -std::numeric_limits<float>::infinity();
    const Patch place{RowData(op_.out, top) + left, op_.out.stride()};
    const Patch own{own_.data(), kPanel};
    const bool is_whole = rows == kTall && cols == kPanel;
    for (int row = 0; row < rows; ++row) {
      for (int col = kPanel; col < 2 * kPanel; col += kCacheLineFloats)
        __builtin_prefetch(place.data + row * place.stride + col);
    }
    Patch addend{&bias_[left], 0};
    if (op_.mode == WriteMode::kAccumulate)
      addend = is_whole ? place : Copy(own, place, rows, cols);
    for (const Tap& tap : taps_) {
      const bool is_last = &tap == &taps_.back();
      multiply_(is_last && is_whole ? place : own, std::exchange(addend, own),
                is_last && op_.applies_relu ? 0 : kNoFloor, &tap.sources[top],
                tap.weights.PanelOf(left), tap.weights.depth());
    }
    if (!is_whole) Copy(place, own, rows, cols);
  }

 private:
  static Patch Copy(Patch to, Patch from, int rows, int cols) {
    for (int row = 0; row < rows; ++row)
      std::copy_n(from.data + row * from.stride, cols, to.data + row * to.stride);
    return to;
  }

  const op::TdnnGemm& op_;
  const std::vector<Tap>& taps_;
  const decltype(BestMultiplyPanel()) multiply_ = BestMultiplyPanel();
  std::vector<float> bias_;
  alignas(Quads) std::array<float, size_t{kTall} * kPanel> own_{};
};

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
  const int block_cols = std::max(kBlockBytes / depth / kPanel * kPanel, kPanel);
  const int cols = op.out.cols();
  threads.Split(
      op.out.rows(), kTall, int64_t{depth} * cols / kPanel, [&](int begin, int end) HWY_ATTR {
        PatchMultiplier patches(op, operands.taps());
        for (int block = 0; block < cols; block += block_cols) {
          for (int top = begin; top < end; top += kTall) {
            for (int left = block; left < std::min(block + block_cols, cols); left += kPanel)
              patches.Multiply(top, std::min(kTall, end - top), left,
                               std::min(kPanel, cols - left));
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
