// What the spliced products are made of. A *panel* is two vectors' worth of a matrix's columns,
// stored row after row, so that the innermost loop reads it straight through.

inline constexpr int kLanes = hn::MaxLanes(Whole());
inline constexpr int kPanel = 2 * kLanes;

inline constexpr int kMostDepth = 768;  // Of a block, over all products.

// With two vectors per row, these fill the sixteen registers of AVX2.
inline constexpr int kTall = 6;
inline constexpr int kShort = 4;  // The fewest whose sums hide the latency of an addition.

// Pieces of rows that are needed soon. They are too short and too many for the processor to
// foresee, so the innermost loop asks for them, a cache line every few steps: in a burst they would
// stall it.
class Forecast {
 public:
  static constexpr int kStepsPerLine = 2;

  void Clear() {
    size_ = 0;
    next_ = 0;
  }

  void Add(const float* row, int first_col, int cols) {
    if (row == nullptr || size_ + cols / kCacheLineFloats >= kMost) return;
    for (int col = 0; col < cols; col += kCacheLineFloats) lines_[size_++] = row + first_col + col;
  }

  // The lines for a loop of this many steps. Null when all have been asked for.
  const float* const* Take(int steps) {
    if (next_ >= size_) return nullptr;
    return &lines_[std::exchange(next_, next_ + steps / kStepsPerLine)];
  }

 private:
  static constexpr int kMost = 4096;

  std::vector<const float*> lines_ = std::vector<const float*>(kMost + kMostDepth);
  int size_ = 0;
  int next_ = 0;
};

// sums(i, j) = or += the sum over k of left[i * kLeftStride + k * kLeftStep] * panel(k, j).
template <int kRows, int kLeftStride, int kLeftStep, WriteMode kMode>
HWY_NOINLINE void MultiplyPanel(float* sums, ptrdiff_t sums_stride, const float* left,
                                const float* panel, int depth, Forecast& forecast) {
  const Whole d;
  const float* const* lines = forecast.Take(depth);
  // The sums are parameters, which unlike an array stay in registers.
  [&]<ptrdiff_t... kSum>(std::integer_sequence<ptrdiff_t, kSum...>) HWY_ATTR {
    const auto place = [=](ptrdiff_t i) { return sums + i / 2 * sums_stride + i % 2 * kLanes; };
    [&](auto... sum) HWY_ATTR {
      const auto step = [&]() HWY_ATTR __attribute__((always_inline)) {
        ((sum = hn::MulAdd(hn::Set(d, left[kSum / 2 * kLeftStride]),
                           hn::Load(d, panel + kSum % 2 * kLanes), sum)),
         ...);
        left += kLeftStep;
        panel += kPanel;
      };
      int k = 0;
      const int foreseeing = lines != nullptr ? depth - depth % Forecast::kStepsPerLine : 0;
#pragma GCC unroll 2
      for (; k < foreseeing; k += Forecast::kStepsPerLine) {
        __builtin_prefetch(*lines++, 0, 2);
        step();
        step();
      }
#pragma GCC unroll 4
      for (; k < depth; ++k) step();
      if (kMode == WriteMode::kAccumulate) ((sum = hn::Add(sum, hn::Load(d, place(kSum)))), ...);
      (hn::Store(sum, d, place(kSum)), ...);
    }((void(kSum), hn::Zero(d))...);
  }
  (std::make_integer_sequence<ptrdiff_t, ptrdiff_t{2} * kRows>());
}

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

// How many of `left` rows to take next, so that tall and short blocks waste little.
inline int NextHeight(int left) {
  return left <= kShort || (left > kTall && left <= 2 * kShort) ? kShort : kTall;
}

// The size of the fewest equal blocks, of at most about `most`, that cover `size`.
inline int BlockSize(int size, int most, int multiple) {
  return RoundUp(CeilDivide(size, CeilDivide(size, most)), multiple);
}
