// The loops that all kernels are made of. A kernel's body is a generic lambda over a Highway tag:
// it runs on whole vectors, and then on single lanes for the end of a row, so nothing outside a
// view is ever touched.

using Whole = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;

inline constexpr int kCacheLineFloats = 16;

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

// Adds up the rows of `in` into the vectors `first` and, unless it is null, `second`:
// `add(tag, row, col, first_sum, second_sum)` adds one row's terms to two registers. Threads split
// the columns, so their number does not change the order of any sum.
template <class Add>
void SumColumns(const Threads& threads, const CuSubMatrix& in, float* first, float* second,
                const Add& add) {
  constexpr int kRowsInRegisters = 8;
  threads.Split(in.cols(), kCacheLineFloats, in.rows(), [&](int begin, int end) HWY_ATTR {
    const auto add_band = [&](int top, auto count) HWY_ATTR {
      ForEachVector(begin, end, [=](auto d, int col) HWY_ATTR {
        auto first_sum = hn::Zero(d);
        auto second_sum = hn::Zero(d);
        for (int i = 0; i < count; ++i) add(d, top + i, col, first_sum, second_sum);
        hn::StoreU(hn::Add(first_sum, hn::LoadU(d, first + col)), d, first + col);
        if (second == nullptr) return;
        hn::StoreU(hn::Add(second_sum, hn::LoadU(d, second + col)), d, second + col);
      });
    };
    int top = 0;
    for (; top + kRowsInRegisters <= in.rows(); top += kRowsInRegisters) {
      add_band(top, std::integral_constant<int, kRowsInRegisters>());
    }
    add_band(top, in.rows() - top);
  });
}

// Loads from a view by row and column. Kernels copy it, so that its fields stay in registers.
class Loader {
 public:
  explicit Loader(const CuSubMatrix& matrix) : data_(RowData(matrix)), stride_(matrix.stride()) {}

  template <class Tag>
  HWY_INLINE auto operator()(Tag d, int row, int col) const {
    return hn::LoadU(d, data_ + row * stride_ + col);
  }

 private:
  const float* data_;
  ptrdiff_t stride_;
};
