// The loops that all kernels are made of. A kernel's body is a generic lambda over a Highway tag:
// it runs on whole vectors, and then on single lanes for the end of a row, so nothing outside a
// view is ever touched.

using Whole = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;

inline constexpr int kLanes = hn::MaxLanes(Whole());
inline constexpr int kCacheLineFloats = 16;

// Processors with AVX-512 have twice the registers, and twice the second-level cache or more.
inline constexpr bool kIsWide = HWY_TARGET == HWY_AVX3;

// For a loop that streams through a large matrix and waits for memory: the processor's own
// prefetching does not run far enough ahead.
HWY_INLINE void PrefetchStream(const float* now) {
  constexpr int kAhead = 1024;
  __builtin_prefetch(now + kAhead);
}

// Calls `body(row)`; the rows are shared among the threads.
template <class Body>
void ForEachRow(const Threads& threads, const CuSubMatrix& matrix, const Body& body) {
  threads.Split(matrix.rows(), 1, matrix.cols(), [&](int begin, int end) HWY_ATTR {
    for (int row = begin; row < end; ++row) body(row);
  });
}

// Calls `body(tag, col)` to cover the columns from `begin` to `end`.
template <class Body>
HWY_INLINE void ForEachVector(int begin, int end, const Body& body) {
  const auto lanes = static_cast<int>(hn::Lanes(Whole()));
  int col = begin;
  for (; col + lanes <= end; col += lanes) body(Whole(), col);
  for (; col < end; ++col) body(Single(), col);
}

// out[col] = function(tag, in[col]...).
template <class Function, class... Float>
HWY_INLINE void Map(float* out, int cols, const Function& function, const Float*... in) {
  ForEachVector(0, cols, [=](auto d, int col) HWY_ATTR {
    hn::StoreU(function(d, hn::LoadU(d, in + col)...), d, out + col);
  });
}

// The sum of `term(tag, col)` over the columns. Two sums run side by side, to hide the latency.
template <class Term>
HWY_INLINE float SumOver(int cols, const Term& term) {
  const Whole d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  int col = 0;
  for (; col + 2 * lanes <= cols; col += 2 * lanes) {
    even = hn::Add(even, term(d, col));
    odd = hn::Add(odd, term(d, col + lanes));
  }
  for (; col + lanes <= cols; col += lanes) even = hn::Add(even, term(d, col));
  float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; col < cols; ++col) sum += hn::GetLane(term(Single(), col));
  return sum;
}

HWY_INLINE float Dot(const float* a, const float* b, int cols) {
  return SumOver(cols, [=](auto d, int col) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, a + col), hn::LoadU(d, b + col));
  });
}

HWY_INLINE float Maximum(const float* values, int cols) {
  const Whole d;
  auto maximum = hn::Set(d, values[0]);
  ForEachVector(0, cols, [&](auto part, int col) HWY_ATTR {
    const bool is_whole = std::is_same_v<decltype(part), Whole>;
    maximum = hn::Max(maximum, is_whole ? hn::LoadU(d, values + col) : hn::Set(d, values[col]));
  });
  return hn::GetLane(hn::MaxOfLanes(d, maximum));
}
