// What the TDNN GEMMs are made of. A *panel* is two vectors' worth of a matrix's columns, stored
// row after row, so that the innermost loop reads it straight through. Block sizes go by the
// instruction set, not by the caches found, so that sums keep their order.

inline constexpr int kPanel = 2 * kLanes;

inline constexpr int kMostDepth = 768;  // Of a block, over all products.
static_assert(kMostDepth <= Prefetcher::kMostSteps);

inline constexpr int kMostBlockFloats = (kIsWide ? 576 : 288) * 1024 / sizeof(float);

inline constexpr int kTall = kIsWide ? 8 : 6;  // With two vectors per row, six fill AVX2.
inline constexpr int kShort = 4;  // The fewest whose sums hide the latency of an addition.

// sums(i, j) = or += the sum over k of left[i * kLeftStride + k * kLeftStep] * panel(k, j), for the
// first kVectors of the panel.
template <class In, int kRows, int kVectors, int kLeftStride, int kLeftStep, WriteMode kMode>
HWY_NOINLINE void MultiplyPanel(float* sums, ptrdiff_t sums_stride, const float* left,
                                const float* panel, int depth, Prefetcher& prefetcher) {
  const Whole d;
  const uint64_t* lines = prefetcher.Take(depth);
  // The sums are parameters, which unlike an array stay in registers.
  [&]<ptrdiff_t... kSum>(std::integer_sequence<ptrdiff_t, kSum...>) HWY_ATTR {
    const auto place = [=](ptrdiff_t i) {
      return sums + i / kVectors * sums_stride + i % kVectors * kLanes;
    };
    [&](auto... sum) HWY_ATTR {
      const auto step = [&]() HWY_ATTR __attribute__((always_inline)) {
        ((sum = In::MulAdd(hn::Set(d, left[kSum / kVectors * kLeftStride]),
                           hn::Load(d, panel + kSum % kVectors * kLanes), sum)),
         ...);
        left += kLeftStep;
        panel += kPanel;
      };
      int k = 0;
      const int prefetching = lines != nullptr ? depth - depth % Prefetcher::kStepsPerLine : 0;
#pragma GCC unroll 2
      for (; k < prefetching; k += Prefetcher::kStepsPerLine) {
        Prefetcher::AskFor(*lines++);
#pragma GCC unroll 4
        for (int i = 0; i < Prefetcher::kStepsPerLine; ++i) step();
      }
#pragma GCC unroll 4
      for (; k < depth; ++k) step();
      if (kMode == WriteMode::kAccumulate) ((sum = hn::Add(sum, hn::Load(d, place(kSum)))), ...);
      (hn::Store(sum, d, place(kSum)), ...);
    }((void(kSum), hn::Zero(d))...);
  }
  (std::make_integer_sequence<ptrdiff_t, ptrdiff_t{kVectors} * kRows>());
}

// How many of `left` rows to take next, so that tall and short blocks waste little.
inline int NextHeight(int left) {
  return left <= kShort || (left > kTall && left <= 2 * kShort) ? kShort : kTall;
}

// The size of the fewest equal blocks, of at most about `most`, that cover `size`.
inline int BlockSize(int size, int most, int multiple) {
  return RoundUp(CeilDivide(size, CeilDivide(size, most)), multiple);
}
