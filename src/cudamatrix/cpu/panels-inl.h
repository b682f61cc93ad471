// What the spliced products are made of. A *panel* is two vectors' worth of a matrix's columns,
// stored row after row, so that the innermost loop reads it straight through.

inline constexpr int kLanes = hn::MaxLanes(Whole());
inline constexpr int kPanel = 2 * kLanes;
inline constexpr int kCacheLine = 16;  // In floats.

// With two vectors per row, these fill the sixteen registers of AVX2.
inline constexpr int kTall = 6;

// sums(i, j) = or += the sum over k of left[i * kLeftStride + k * kLeftStep] * panel(k, j).
template <int kRows, int kLeftStride, int kLeftStep, WriteMode kMode>
HWY_NOINLINE void MultiplyPanel(float* sums, ptrdiff_t sums_stride, const float* left,
                                const float* panel, int depth) {
  const Whole d;
  // The sums are parameters, which unlike an array stay in registers.
  [&]<ptrdiff_t... kSum>(std::integer_sequence<ptrdiff_t, kSum...>) HWY_ATTR {
    const auto place = [=](ptrdiff_t i) { return sums + i / 2 * sums_stride + i % 2 * kLanes; };
    [&](auto... sum) HWY_ATTR {
#pragma GCC unroll 4
      for (int k = 0; k < depth; ++k, left += kLeftStep, panel += kPanel) {
        ((sum = hn::MulAdd(hn::Set(d, left[kSum / 2 * kLeftStride]),
                           hn::Load(d, panel + kSum % 2 * kLanes), sum)),
         ...);
      }
      if (kMode == WriteMode::kAccumulate) ((sum = hn::Add(sum, hn::Load(d, place(kSum)))), ...);
      (hn::Store(sum, d, place(kSum)), ...);
    }((void(kSum), hn::Zero(d))...);
  }
  (std::make_integer_sequence<ptrdiff_t, ptrdiff_t{2} * kRows>());
}

// A weighted sum of a few rows.
class Mixture {
 public:
  // A null row is zeros.
  void Add(float weight, const float* row, ptrdiff_t first_col = 0) {
    if (weight == 0 || row == nullptr) return;
    weights_[count_] = weight;
    rows_[count_++] = row + first_col;
  }

  // Calls `put(tag, col, sum)` to cover the columns.
  template <class Put>
  HWY_INLINE void Pour(int cols, const Put& put) const {
    switch (count_) {
      case 0:
        return Pour(cols, put, std::index_sequence<>());
      case 1:
        return Pour(cols, put, std::index_sequence<0>());
      case 2:
        return Pour(cols, put, std::index_sequence<0, 1>());
      case 3:
        return Pour(cols, put, std::index_sequence<0, 1, 2>());
      default:
        return Pour(cols, put, std::index_sequence<0, 1, 2, 3>());
    }
  }

  void Into(float* out, int cols) const {
    Pour(cols, [out](auto d, int col, auto sum) HWY_ATTR { hn::StoreU(sum, d, out + col); });
  }

  void RectifiedInto(float* out, int cols) const {
    Pour(cols, [out](auto d, int col, auto sum) HWY_ATTR {
      hn::StoreU(hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(d)), sum), d, out + col);
    });
  }

  // `out` is its row in the first of some panels, which lie `step` apart. Zeros fill up the last.
  void IntoPanels(float* out, ptrdiff_t step, int cols) const {
    if (cols % kPanel != 0) std::fill_n(out + cols / kPanel * step, kPanel, 0.0F);
    Pour(cols, [=](auto d, unsigned col, auto sum)
                   HWY_ATTR { hn::StoreU(sum, d, out + col / kPanel * step + col % kPanel); });
  }

 private:
  template <class Put, size_t... kTerm>
  HWY_INLINE void Pour(int cols, const Put& put, std::index_sequence<kTerm...>) const {
    ForEachVector(0, cols, [put, weights = weights_, rows = rows_](auto d, int col) HWY_ATTR {
      auto sum = hn::Zero(d);
      ((sum = hn::MulAdd(hn::Set(d, weights[kTerm]), hn::LoadU(d, rows[kTerm] + col), sum)), ...);
      put(d, col, sum);
    });
  }

  int count_ = 0;
  std::array<float, 4> weights_{};
  std::array<const float*, 4> rows_{};
};

// out(j, i) = in(i, j). Highway has no shuffle for this that spans its targets; the compiler has.
inline void TransposeInto(float* out, ptrdiff_t out_stride, const float* in, ptrdiff_t in_stride,
                          int rows, int cols) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
  ptrdiff_t col = 0;
  for (; rows % 4 == 0 && col + 4 <= cols; col += 4) {
    for (ptrdiff_t row = 0; row < rows; row += 4) {
      const auto load = [&](int i) {
        return *reinterpret_cast<const Four*>(in + (row + i) * in_stride + col);
      };
      const auto store = [&](int j, Four values) {
        *reinterpret_cast<Four*>(out + (col + j) * out_stride + row) = values;
      };
      const Four top_left = __builtin_shufflevector(load(0), load(1), 0, 4, 1, 5);
      const Four top_right = __builtin_shufflevector(load(0), load(1), 2, 6, 3, 7);
      const Four bottom_left = __builtin_shufflevector(load(2), load(3), 0, 4, 1, 5);
      const Four bottom_right = __builtin_shufflevector(load(2), load(3), 2, 6, 3, 7);
      store(0, __builtin_shufflevector(top_left, bottom_left, 0, 1, 4, 5));
      store(1, __builtin_shufflevector(top_left, bottom_left, 2, 3, 6, 7));
      store(2, __builtin_shufflevector(top_right, bottom_right, 0, 1, 4, 5));
      store(3, __builtin_shufflevector(top_right, bottom_right, 2, 3, 6, 7));
    }
  }
  for (; col < cols; ++col) {
    for (ptrdiff_t row = 0; row < rows; ++row)
      out[col * out_stride + row] = in[row * in_stride + col];
  }
}

// Brings pieces of rows into the cache, a few between every two products. They are too short and
// too many for the processor to foresee.
class Prefetcher {
 public:
  void Add(const float* row, int first_col, int cols) {
    if (row != nullptr) pieces_.emplace_back(row + first_col, cols);
  }

  // What was added since the last Clear() is spread over this many calls of Step().
  void Spread(int steps) { per_step_ = CeilDivide(Size(pieces_), steps); }

  void Step() {
    for (const int end = std::min(next_ + per_step_, Size(pieces_)); next_ < end; ++next_) {
      const std::span<const float> piece = pieces_[next_];
      for (size_t col = 0; col < piece.size(); col += kCacheLine)
        __builtin_prefetch(&piece[col], 0, 2);
    }
  }

  void Clear() {
    pieces_.clear();
    next_ = 0;
  }

 private:
  std::vector<std::span<const float>> pieces_;
  int next_ = 0;
  int per_step_ = 0;
};

// The size of the fewest equal blocks, of at most about `most`, that cover `size`.
inline int BlockSize(int size, int most, int multiple) {
  return RoundUp(CeilDivide(size, CeilDivide(size, most)), multiple);
}
