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

// The sums are parameters, so that they stay in registers.
template <int kVectors, class Tag, int... kSum>
HWY_NOINLINE void AddBlock(Tag d, const SegmentedGemm& p, int row, int col,
                           std::integer_sequence<int, kSum...>) {
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  const ptrdiff_t left_stride = p.left_stride;
  const auto place = [&](int i) {
    return p.sums + (row + i / kVectors) * p.sums_stride + col + i % kVectors * lanes;
  };
  [&](auto... sums) HWY_ATTR {
    for (const Segment& segment : p.segments) {
      const float* left = p.left + row * left_stride + segment.left;
      const float* right = p.right + col + segment.right;
      for (int k = 0; k < segment.length; ++k, left += p.left_step, right += p.right_step) {
        ((sums = hn::MulAdd(hn::Set(d, left[kSum / kVectors * left_stride]),
                            hn::LoadU(d, right + kSum % kVectors * lanes), sums)),
         ...);
      }
    }
    (hn::StoreU(sums, d, place(kSum)), ...);
  }(hn::LoadU(d, place(kSum))...);
}

template <int kVectors, class Tag>
void AddPanel(Tag d, const SegmentedGemm& p, int rows, int col) {
  int row = 0;
  const auto add_blocks = [&](auto height) HWY_ATTR {
    for (; row + height <= rows; row += height) {
      AddBlock<kVectors>(d, p, row, col,
                         std::make_integer_sequence<int, decltype(height)::value * kVectors>());
    }
  };
  add_blocks(std::integral_constant<int, kBlockRows>());
  add_blocks(std::integral_constant<int, 2>());
  add_blocks(std::integral_constant<int, 1>());
}

// Panels of the most vectors, then of fewer, and then of shorter ones.
template <int kVectors = kBlockVectors, class Tag = Whole>
void Add(const SegmentedGemm& p, int rows, int cols, int col = 0) {
  constexpr int kLanes = hn::MaxLanes(Tag());
  for (; col + kVectors * kLanes <= cols; col += kVectors * kLanes)
    AddPanel<kVectors>(Tag(), p, rows, col);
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
  threads.Split(out.rows(), kBlockRows, int64_t{out.cols()} * filters,
                [&](int begin, int end) HWY_ATTR {
                  for (int top = begin; top < end; top += kBlockRows) {
                    const int rows = std::min(kBlockRows, end - top);
                    float* sums = RowData(out, top);
                    for (const std::vector<Segment>& segments : by_height) {
                      for (ptrdiff_t row = 0; start != nullptr && row < rows; ++row) {
                        std::copy_n(start, filters, sums + row * out.stride());
                      }
                      Add({sums, out.stride(), RowData(in, top), in.stride(), 1, weights,
                           weights_stride, segments},
                          rows, filters);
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

// Here the inner dimension is the heights of a few rows. Threads split the filters, so their
// number does not change the order of any sum.
inline void Run(const op::AddConvolutionGradient& op, const Threads& threads) {
  constexpr int kRowsInCache = 8;
  constexpr int kFilterGrain = 16;
  const op::ConvolutionShape& shape = op.shape;
  const int heights_in = op.x.cols() / shape.filters_in;
  const int heights_out = op.y_deriv.cols() / shape.filters_out;
  threads.Split(
      shape.filters_out, kFilterGrain, int64_t{op.x.rows()} * op.x.cols(),
      [&](int begin, int end) HWY_ATTR {
        const ptrdiff_t filters = end - begin;
        std::vector<float> transposed(op.out.cols() * filters);
        std::vector<Segment> segments;
        for (int top = 0; top < op.x.rows(); top += kRowsInCache) {
          float* sums = transposed.data();
          for (const int offset : shape.offsets) {
            const int first = CeilDivide(std::max(-offset, 0), shape.step);
            const int last =
                std::min(FloorDivide(heights_in - 1 - offset, shape.step), heights_out - 1);
            segments.clear();
            for (ptrdiff_t row = top;
                 first <= last && row < std::min(top + kRowsInCache, op.x.rows()); ++row) {
              segments.push_back(
                  {row * op.x.stride() + ptrdiff_t{first * shape.step + offset} * shape.filters_in,
                   row * op.y_deriv.stride() + ptrdiff_t{first} * shape.filters_out,
                   last - first + 1});
            }
            Add({sums, filters, RowData(op.x), 1, ptrdiff_t{shape.step} * shape.filters_in,
                 RowData(op.y_deriv) + begin, shape.filters_out, segments},
                shape.filters_in, end - begin);
            sums += shape.filters_in * filters;
          }
        }
        for (int filter = begin; filter < end; ++filter) {
          float* out = RowData(op.out, filter);
          for (int col = 0; col < op.out.cols(); ++col)
            out[col] += transposed[col * filters + filter - begin];
        }
      });
}
