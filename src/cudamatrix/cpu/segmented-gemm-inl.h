// The kernel of convolution. There is no im2col: a block of sums stays in registers while it runs
// over the pieces of the input where they lie.

// A run of the inner dimension, as offsets into the two operands.
struct Segment {
  ptrdiff_t left;
  ptrdiff_t right;
  int length;
};

// sums(i, j) += left[i * left_stride + k * left_step] * right[k * right_step + j], for the k of all
// segments.
struct SegmentedGemm {
  float* sums;
  ptrdiff_t sums_stride;
  const float* start;  // If not null, each row of sums begins as this one.
  const float* left;
  ptrdiff_t left_stride;
  ptrdiff_t left_step;
  const float* right;
  ptrdiff_t right_step;
  std::span<const Segment> segments;
};

// A block fills three quarters of the registers.
inline constexpr int kBlockRows = 6;
inline constexpr int kBlockVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
// With one vector, a block needs so many rows to hide the latency of its additions.
inline constexpr int kNarrowBlockRows = 8;

// Columns that one block spans. Its last vector may overlap the one before, and then both compute
// the same sums there.
struct Stripe {
  int col;
  int width;
};

// Does the whole blocks from `row` on, and returns the next row. The sums are parameters, so that
// they stay in registers.
template <int kVectors, class Tag, int... kSum>
HWY_NOINLINE int AddBlocks(Tag d, const SegmentedGemm& gemm, Stripe stripe, int row, int rows,
                           std::integer_sequence<int, kSum...>) {
  constexpr int kRows = sizeof...(kSum) / kVectors;
  constexpr ptrdiff_t kWidth = hn::MaxLanes(Tag());
  const SegmentedGemm p = gemm;  // No store can change a copy.
  const auto col_of = [last = kVectors == 1 ? 0 : stripe.width - kWidth](int i) {
    return i % kVectors == kVectors - 1 ? last : i % kVectors * kWidth;
  };
  for (; row + kRows <= rows; row += kRows) {
    float* out = p.sums + row * p.sums_stride + stripe.col;
    const float* start = p.start != nullptr ? p.start + stripe.col : out;
    const ptrdiff_t start_stride = p.start != nullptr ? 0 : p.sums_stride;
    [&](auto... sums) HWY_ATTR {
      for (const Segment& segment : p.segments) {
        const float* left = p.left + row * p.left_stride + segment.left;
        const float* right = p.right + stripe.col + segment.right;
        for (int k = 0; k < segment.length; ++k, left += p.left_step, right += p.right_step) {
          ((sums = hn::MulAdd(hn::Set(d, left[kSum / kVectors * p.left_stride]),
                              hn::LoadU(d, right + col_of(kSum)), sums)),
           ...);
        }
      }
      (hn::StoreU(sums, d, out + kSum / kVectors * p.sums_stride + col_of(kSum)), ...);
    }(hn::LoadU(d, start + kSum / kVectors * start_stride + col_of(kSum))...);
  }
  return row;
}

template <int kVectors, class Tag>
void AddStripe(Tag d, const SegmentedGemm& p, Stripe stripe, int rows) {
  int row = 0;
  const auto add_blocks = [&](auto height) HWY_ATTR {
    if (row + height > rows) return;
    row =
        AddBlocks<kVectors>(d, p, stripe, row, rows,
                            std::make_integer_sequence<int, decltype(height)::value * kVectors>());
  };
  add_blocks(std::integral_constant<int, (kVectors == 1 ? kNarrowBlockRows : kBlockRows)>());
  add_blocks(std::integral_constant<int, 4>());
  add_blocks(std::integral_constant<int, 1>());
}

// Stripes of the most vectors, then of fewer, and then of shorter ones.
template <int kVectors = kBlockVectors, class Tag = Whole>
void Add(const SegmentedGemm& p, int rows, int cols, int col = 0) {
  constexpr int kWidth = hn::MaxLanes(Tag());
  while (cols - col >= std::max(kWidth, (kVectors - 1) * kWidth + 1)) {
    const Stripe stripe{col, std::min(cols - col, kVectors * kWidth)};
    AddStripe<kVectors>(Tag(), p, stripe, rows);
    col += stripe.width;
  }
  if (col == cols) return;
  if constexpr (kVectors > 1) {
    Add<kVectors - 1, Tag>(p, rows, cols, col);
  } else if constexpr (kWidth > 1) {
    Add<1, hn::CappedTag<float, (kWidth > 4 ? kWidth / 2 : 1)>>(p, rows, cols, col);
  }
}
