// Convolution along the height, a band of rows at a time.

// Each height of the result is a GEMM of some segments of the input and the weights.
class HeightConvolution {
 public:
  // The weights have a column per filter, so that the filters lie along the vectors.
  static HeightConvolution Forward(const op::ConvolutionShape& shape, int x_cols, int y_cols,
                                   ptrdiff_t weights_stride) {
    HeightConvolution forward(shape.filters_out, y_cols);
    for (int height = 0; height < Size(forward.by_height_); ++height) {
      shape.ForEachOverlap(height, x_cols, [&](const auto& overlap) {
        forward.by_height_[height].push_back(
            {overlap.x_col, overlap.weights_col * weights_stride, overlap.cols});
      });
    }
    return forward;
  }

  // The weights have a row per filter.
  static HeightConvolution Backward(const op::ConvolutionShape& shape, int x_cols, int y_cols) {
    HeightConvolution backward(shape.filters_in, x_cols);
    for (int col = 0; col < y_cols; col += shape.filters_out) {
      shape.ForEachOverlap(col / shape.filters_out, x_cols, [&](const auto& overlap) {
        for (int i = 0; i < overlap.cols; i += shape.filters_in) {
          backward.by_height_[(overlap.x_col + i) / shape.filters_in].push_back(
              {col, overlap.weights_col + i, shape.filters_out});
        }
      });
    }
    return backward;
  }

  // The rows that are best taken together.
  [[nodiscard]] int band() const { return filters_ <= kLanes ? kNarrowBlockRows : kBlockRows; }
  [[nodiscard]] int filters() const { return filters_; }
  [[nodiscard]] int cols() const { return filters_ * Size(by_height_); }

  // Each height starts from the vector `start`, or from what it holds if that is null.
  void Apply(Strided out, Strided in, int rows, Strided weights, const float* start,
             Prefetcher& prefetcher) const {
    for (const std::vector<Segment>& segments : by_height_) {
      Add({out.data, out.stride, start, in.data, in.stride, 1, weights.data, weights.stride,
           segments},
          rows, filters_);
      out.data += filters_;
      prefetcher.AskForShare();
    }
  }

  void Apply(const CuSubMatrix& out, const CuSubMatrix& in, Strided weights, const float* start,
             const Threads& threads) const {
    threads.Split(out.rows(), band(), int64_t{cols()} * filters_, [&](int begin, int end) HWY_ATTR {
      Prefetcher prefetcher;
      for (int top = begin; top < end; top += band()) {
        Apply(Strided::Of(out).From(top), Strided::Of(in).From(top), std::min(band(), end - top),
              weights, start, prefetcher);
      }
    });
  }

 private:
  HeightConvolution(int filters, int cols) : filters_(filters), by_height_(cols / filters) {}

  int filters_;
  std::vector<std::vector<Segment>> by_height_;
};

inline bool Run(const op::Convolve& op, const Threads& threads) {
  const MatrixStack weights(1, op.weights.cols(), op.weights.rows());
  TransposeInto(weights[0].data, weights[0].stride, RowData(op.weights), op.weights.stride(),
                op.weights.rows(), op.weights.cols());
  HeightConvolution::Forward(op.shape, op.x.cols(), op.out.cols(), weights[0].stride)
      .Apply(op.out, op.x, weights[0], op.bias.empty() ? nullptr : RowData(op.bias), threads);
  return true;
}

inline bool Run(const op::ConvolveBackward& op, const Threads& threads) {
  const std::vector<float> zeros(op.shape.filters_in);
  HeightConvolution::Backward(op.shape, op.out.cols(), op.y_deriv.cols())
      .Apply(op.out, op.y_deriv, Strided::Of(op.weights),
             op.mode == WriteMode::kOverwrite ? zeros.data() : nullptr, threads);
  return true;
}

// The gradient of some filters, with a column for each. The inner dimension is the heights of a few
// rows.
class FilterGradient {
 public:
  static constexpr int kBand = 8;
  // Threads split the filters, so their number does not change the order of any sum.
  static constexpr int kFilterGrain = 16;

  FilterGradient(const op::ConvolutionShape& shape, int x_cols, int y_cols, int first_filter,
                 int filters)
      : shape_(shape), first_filter_(first_filter), filters_(filters) {
    for (int height = 0; height < y_cols / shape.filters_out; ++height) {
      shape.ForEachOverlap(height, x_cols, [&](const auto& overlap) {
        const auto run = std::ranges::find_if(runs_, [&](const HeightRun& each) {
          return each.first + each.count == height && each.overlap.cols == overlap.cols &&
                 each.overlap.weights_col == overlap.weights_col;
        });
        if (run == runs_.end()) return runs_.push_back({overlap, height, 1});
        ++run->count;
      });
    }
  }

  [[nodiscard]] MatrixStack ZeroSums(int count) const {
    MatrixStack sums(count, shape_.filters_in * Size(shape_.offsets), filters_);
    std::fill_n(sums[0].data, count * sums.step(), 0.0F);
    return sums;
  }

  void AddBand(Strided sums, Strided x, Strided y_deriv, int rows) const {
    std::array<Segment, kBand> segments{};
    for (const auto& [overlap, first, count] : runs_) {
      for (int row = 0; row < rows; ++row) {
        segments[row] = {row * x.stride + overlap.x_col,
                         row * y_deriv.stride + ptrdiff_t{first} * shape_.filters_out, count};
      }
      Add({sums.Row(overlap.weights_col), sums.stride, nullptr, x.data, 1,
           ptrdiff_t{shape_.step} * shape_.filters_in, y_deriv.data + first_filter_,
           shape_.filters_out, std::span(segments).first(rows)},
          overlap.cols, filters_);
    }
  }

  // `out` has a row for every filter.
  void AddTo(const CuSubMatrix& out, Strided sums) const {
    for (int filter = 0; filter < filters_; ++filter) {
      float* row = RowData(out, first_filter_ + filter);
      for (int col = 0; col < out.cols(); ++col) row[col] += sums.Row(col)[filter];
    }
  }

 private:
  // Consecutive output heights that all meet the same columns of the weights.
  struct HeightRun {
    op::ConvolutionShape::Overlap overlap;  // That of the first.
    int first;
    int count;
  };

  const op::ConvolutionShape& shape_;
  int first_filter_;
  int filters_;
  std::vector<HeightRun> runs_;
};

inline bool Run(const op::AddConvolutionGradient& op, const Threads& threads) {
  const auto add = [&](int begin, int end) HWY_ATTR {
    const FilterGradient gradient(op.shape, op.x.cols(), op.y_deriv.cols(), begin, end - begin);
    const MatrixStack sums = gradient.ZeroSums(1);
    for (int top = 0; top < op.x.rows(); top += FilterGradient::kBand) {
      gradient.AddBand(sums[0], Strided::Of(op.x).From(top), Strided::Of(op.y_deriv).From(top),
                       std::min(FilterGradient::kBand, op.x.rows() - top));
    }
    gradient.AddTo(op.out, sums[0]);
  };
  threads.Split(op.shape.filters_out, FilterGradient::kFilterGrain,
                int64_t{op.x.rows()} * op.x.cols(), add);
  return true;
}
