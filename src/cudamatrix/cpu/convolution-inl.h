// Direct convolution. Nothing is copied into patches: a block of sums stays in registers while it
// runs over the pieces of the input where they lie.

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
struct Panel {
  int col;
  int width;
};

// Does the whole blocks from `row` on, and returns the next row. The sums are parameters, so that
// they stay in registers.
template <int kVectors, class Tag, int... kSum>
HWY_NOINLINE int AddBlocks(Tag d, const SegmentedGemm& gemm, Panel panel, int row, int rows,
                           std::integer_sequence<int, kSum...>) {
  constexpr int kRows = sizeof...(kSum) / kVectors;
  constexpr ptrdiff_t kLanes = hn::MaxLanes(Tag());
  const SegmentedGemm p = gemm;  // No store can change a copy.
  const auto col_of = [last = kVectors == 1 ? 0 : panel.width - kLanes](int i) {
    return i % kVectors == kVectors - 1 ? last : i % kVectors * kLanes;
  };
  for (; row + kRows <= rows; row += kRows) {
    float* out = p.sums + row * p.sums_stride + panel.col;
    const float* start = p.start != nullptr ? p.start + panel.col : out;
    const ptrdiff_t start_stride = p.start != nullptr ? 0 : p.sums_stride;
    [&](auto... sums) HWY_ATTR {
      for (const Segment& segment : p.segments) {
        const float* left = p.left + row * p.left_stride + segment.left;
        const float* right = p.right + panel.col + segment.right;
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
void AddPanel(Tag d, const SegmentedGemm& p, Panel panel, int rows) {
  int row = 0;
  const auto add_blocks = [&](auto height) HWY_ATTR {
    if (row + height > rows) return;
    row =
        AddBlocks<kVectors>(d, p, panel, row, rows,
                            std::make_integer_sequence<int, decltype(height)::value * kVectors>());
  };
  add_blocks(std::integral_constant<int, (kVectors == 1 ? kNarrowBlockRows : kBlockRows)>());
  add_blocks(std::integral_constant<int, 4>());
  add_blocks(std::integral_constant<int, 1>());
}

// Panels of the most vectors, then of fewer, and then of shorter ones.
template <int kVectors = kBlockVectors, class Tag = Whole>
void Add(const SegmentedGemm& p, int rows, int cols, int col = 0) {
  constexpr int kLanes = hn::MaxLanes(Tag());
  while (cols - col >= std::max(kLanes, (kVectors - 1) * kLanes + 1)) {
    const Panel panel{col, std::min(cols - col, kVectors * kLanes)};
    AddPanel<kVectors>(Tag(), p, panel, rows);
    col += panel.width;
  }
  if (col == cols) return;
  if constexpr (kVectors > 1) {
    Add<kVectors - 1, Tag>(p, rows, cols, col);
  } else if constexpr (kLanes > 1) {
    Add<1, hn::CappedTag<float, (kLanes > 4 ? kLanes / 2 : 1)>>(p, rows, cols, col);
  }
}

// Each height of `out` gets the product of its segments of `in` and `weights`. It starts from the
// vector `start`, or from what it holds if that is null.
inline void ConvolveRows(const CuSubMatrix& out, const CuSubMatrix& in, const float* weights,
                         int weights_stride, const std::vector<std::vector<Segment>>& by_height,
                         const float* start, const Threads& threads) {
  const int filters = out.cols() / Size(by_height);
  const int band =
      std::cmp_less_equal(filters, hn::MaxLanes(Whole())) ? kNarrowBlockRows : kBlockRows;
  threads.Split(out.rows(), band, int64_t{out.cols()} * filters, [&](int begin, int end) HWY_ATTR {
    for (int top = begin; top < end; top += band) {
      float* sums = RowData(out, top);
      for (const std::vector<Segment>& segments : by_height) {
        Add({sums, out.stride(), start, RowData(in, top), in.stride(), 1, weights, weights_stride,
             segments},
            std::min(band, end - top), filters);
        sums += filters;
      }
    }
  });
}

inline void Run(const op::Convolve& op, const Threads& threads) {
  const int filters = op.shape.filters_out;
  std::vector<float> transposed;  // The filters must lie along the vectors.
  transposed.reserve(size_t{1} * filters * op.weights.cols());
  for (int col = 0; col < op.weights.cols(); ++col) {
    for (int filter = 0; filter < filters; ++filter)
      transposed.push_back(RowData(op.weights, filter)[col]);
  }
  std::vector<std::vector<Segment>> by_height(op.out.cols() / filters);
  for (int height = 0; height < Size(by_height); ++height) {
    op.shape.ForEachOverlap(height, op.x.cols(), [&](const auto& overlap) {
      by_height[height].push_back(
          {overlap.x_col, ptrdiff_t{overlap.weights_col} * filters, overlap.cols});
    });
  }
  ConvolveRows(op.out, op.x, transposed.data(), filters, by_height,
               op.bias.empty() ? nullptr : RowData(op.bias), threads);
}

inline void Run(const op::ConvolveBackward& op, const Threads& threads) {
  const op::ConvolutionShape& shape = op.shape;
  std::vector<std::vector<Segment>> by_height(op.out.cols() / shape.filters_in);
  for (int col = 0; col < op.y_deriv.cols(); col += shape.filters_out) {
    shape.ForEachOverlap(col / shape.filters_out, op.out.cols(), [&](const auto& overlap) {
      for (int i = 0; i < overlap.cols; i += shape.filters_in) {
        by_height[(overlap.x_col + i) / shape.filters_in].push_back(
            {col, overlap.weights_col + i, shape.filters_out});
      }
    });
  }
  const std::vector<float> zeros(shape.filters_in);
  ConvolveRows(op.out, op.y_deriv, RowData(op.weights), op.weights.stride(), by_height,
               op.mode == WriteMode::kOverwrite ? zeros.data() : nullptr, threads);
}

// Consecutive output heights that all meet the same columns of the weights.
struct HeightRun {
  op::ConvolutionShape::Overlap overlap;  // That of the first.
  int first;
  int count;
};

inline std::vector<HeightRun> HeightRunsOf(const op::AddConvolutionGradient& op) {
  std::vector<HeightRun> runs;
  for (int height = 0; height < op.y_deriv.cols() / op.shape.filters_out; ++height) {
    op.shape.ForEachOverlap(height, op.x.cols(), [&](const auto& overlap) {
      const auto run = std::ranges::find_if(runs, [&](const HeightRun& each) {
        return each.first + each.count == height && each.overlap.cols == overlap.cols &&
               each.overlap.weights_col == overlap.weights_col;
      });
      if (run == runs.end()) return runs.push_back({overlap, height, 1});
      ++run->count;
    });
  }
  return runs;
}

// Here the inner dimension is the heights of a few rows. Threads split the filters, so their
// number does not change the order of any sum.
inline void Run(const op::AddConvolutionGradient& op, const Threads& threads) {
  constexpr int kRowsInCache = 8;
  constexpr int kFilterGrain = 16;
  const op::ConvolutionShape& shape = op.shape;
  const std::vector<HeightRun> runs = HeightRunsOf(op);
  threads.Split(
      shape.filters_out, kFilterGrain, int64_t{op.x.rows()} * op.x.cols(),
      [&](int begin, int end) HWY_ATTR {
        const ptrdiff_t filters = end - begin;
        std::vector<float> transposed(op.out.cols() * filters);
        std::array<Segment, kRowsInCache> segments{};
        for (int top = 0; top < op.x.rows(); top += kRowsInCache) {
          const int rows = std::min(kRowsInCache, op.x.rows() - top);
          for (const auto& [overlap, first, count] : runs) {
            for (ptrdiff_t row = 0; row < rows; ++row) {
              segments[row] = {row * op.x.stride() + overlap.x_col,
                               row * op.y_deriv.stride() + ptrdiff_t{first} * shape.filters_out,
                               count};
            }
            Add({&transposed[overlap.weights_col * filters], filters, nullptr, RowData(op.x, top),
                 1, ptrdiff_t{shape.step} * shape.filters_in, RowData(op.y_deriv, top) + begin,
                 shape.filters_out, std::span(segments).first(rows)},
                overlap.cols, end - begin);
          }
        }
        for (int filter = begin; filter < end; ++filter) {
          float* out = RowData(op.out, filter);
          for (int col = 0; col < op.out.cols(); ++col)
            out[col] += transposed[col * filters + filter - begin];
        }
      });
}
