// Kernels that normalise columns, and do the work of their neighbours in the same pass.

// The rows of a batch-norm memo, each spread over all blocks.
class BatchNormMemo {
 public:
  BatchNormMemo(const CuSubMatrix& memo, const op::BatchNormShape& shape)
      : mean(RowData(memo, 0)),
        scale(RowData(memo, 1)),
        first(RowData(memo, 2)),
        second(RowData(memo, 3)),
        dim_(memo.cols()),
        block_(shape.block_dim) {
    std::fill_n(first, dim_, 0.0F);
    std::fill_n(second, dim_, 0.0F);
  }

  // The sum of one column over the blocks.
  [[nodiscard]] double Folded(const float* row, int col) const {
    double sum = 0;
    for (; col < dim_; col += block_) sum += row[col];
    return sum;
  }

  void Spread(float* row, int col, double value) const {
    for (; col < dim_; col += block_) row[col] = static_cast<float>(value);
  }

  float* const mean;
  float* const scale;
  // Scratch, which starts at zero.
  float* const first;
  float* const second;

 private:
  int dim_;
  int block_;
};

inline void Run(const op::BatchNormMoments& op, const Threads& threads) {
  const BatchNormMemo memo(op.out, op.shape);
  SumColumns(threads, op.in, memo.first, memo.second,
             [x = Loader(op.in)](auto d, int row, int col, auto& sum, auto& squares) HWY_ATTR {
               sum = hn::Add(sum, x(d, row, col));
               squares = hn::MulAdd(x(d, row, col), x(d, row, col), squares);
             });

  const double count = op.shape.SampleCount(op.in.cols());
  for (int col = 0; col < op.shape.block_dim; ++col) {
    const double sum = memo.Folded(memo.first, col);
    const double squares = memo.Folded(memo.second, col);
    const double mean = sum / count;
    const double variance = std::max(squares / count - mean * mean, 0.0);
    memo.Spread(memo.mean, col, mean);
    memo.Spread(memo.scale, col, op.shape.target_rms / std::sqrt(variance + op.shape.epsilon));
    if (op.sums.empty()) continue;
    RowData(op.sums)[col] += static_cast<float>(sum);
    RowData(op.squares)[col] += static_cast<float>(squares);
  }
}

// Each row's dropout mask, which is ones if there is none. A division per row would cost too much.
class DropoutMaskRows {
 public:
  DropoutMaskRows(const CuSubMatrix& dropout_mask, const CuSubMatrix& matrix)
      : ones_(dropout_mask.empty() ? matrix.cols() : 0, 1.0F), rows_(matrix.rows(), ones_.data()) {
    for (int row = 0; !dropout_mask.empty() && row < matrix.rows(); ++row) {
      rows_[row] =
          row < dropout_mask.rows() ? RowData(dropout_mask, row) : rows_[row - dropout_mask.rows()];
    }
  }

  [[nodiscard]] const float* const* rows() const { return rows_.data(); }

 private:
  std::vector<float> ones_;
  std::vector<const float*> rows_;
};

inline void Run(const op::BatchNorm& op, const Threads& threads) {
  const DropoutMaskRows dropout_mask(op.dropout_mask, op.in);
  const auto plain = [](auto, auto x, auto mean, auto scale, auto mask)
                         HWY_ATTR { return hn::Mul(hn::Mul(hn::Sub(x, mean), scale), mask); };
  const auto bypassed =
      [plain, weight = op.bypass_scale](auto d, auto bypass, auto... rest)
          HWY_ATTR { return hn::MulAdd(bypass, hn::Set(d, weight), plain(d, rest...)); };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    const int cols = op.out.cols();
    const auto map = [&](const auto& function, const auto*... bypass) HWY_ATTR {
      Map(out, cols, function, bypass..., RowData(op.in, row), RowData(op.mean), RowData(op.scale),
          dropout_mask.rows()[row]);
    };
    if (op.valid.empty() || *RowData(op.valid, row) != 0) {
      return op.bypass.empty() ? map(plain) : map(bypassed, RowData(op.bypass, row));
    }
    for (int col = 0; col < cols; ++col) {
      out[col] = op.bypass.empty() ? 0 : op.bypass_scale * RowData(op.bypass, row)[col];
    }
  });
}

// With c = x - mean: out = scale * (g - mean(g) - c * mean(g c) * (scale / target_rms)^2).
// It reads x, which a ReLU below has to keep anyway, so that y need not be kept too.
inline void Run(const op::BatchNormBackward& op, const Threads& threads) {
  const BatchNormMemo memo(op.memo, op.shape);
  const DropoutMaskRows dropout_mask(op.dropout_mask, op.x);
  const auto g =
      [y_deriv = Loader(op.y_deriv), rows = dropout_mask.rows()](auto d, int row, int col)
          HWY_ATTR { return hn::Mul(y_deriv(d, row, col), hn::LoadU(d, rows[row] + col)); };
  SumColumns(threads, op.x, memo.first, memo.second,
             [x = Loader(op.x), g, mean = memo.mean](auto d, int row, int col, auto& sum, auto& dot)
                 HWY_ATTR {
                   const auto centred = hn::Sub(x(d, row, col), hn::LoadU(d, mean + col));
                   sum = hn::Add(sum, g(d, row, col));
                   dot = hn::MulAdd(g(d, row, col), centred, dot);
                 });

  const int cols = op.x.cols();
  const double count = op.shape.SampleCount(cols);
  for (int col = 0; col < op.shape.block_dim; ++col) {
    const double ratio = memo.scale[col] / op.shape.target_rms;
    memo.Spread(memo.first, col, memo.Folded(memo.first, col) / count);
    memo.Spread(memo.second, col, memo.Folded(memo.second, col) / count * ratio * ratio);
  }

  std::vector<float> spare(size_t{2} * cols);  // Stands in for the vectors that are absent.
  const op::FusedRelu below = op.relu.value_or(op::FusedRelu());
  const float* repair = below.repair.empty() ? spare.data() : RowData(below.repair);
  float* squares = below.deriv_squares.empty() ? spare.data() + cols : RowData(below.deriv_squares);
  threads.Split(cols, kCacheLineFloats, op.x.rows(), [&](int begin, int end) HWY_ATTR {
    for (int row = 0; row < op.x.rows(); ++row) {
      float* out = RowData(op.out, row);
      if (!op.valid.empty() && *RowData(op.valid, row) == 0) {
        std::copy(repair + begin, repair + end, out + begin);
        continue;
      }
      ForEachVector(
          begin, end,
          [=, in = RowData(op.x, row), applies_relu = op.relu.has_value()](auto d, int col)
              HWY_ATTR {
                const auto at = [d, col](const float* values)
                                    HWY_ATTR { return hn::LoadU(d, values + col); };
                auto deriv = hn::Mul(at(memo.scale),
                                     hn::NegMulAdd(hn::Sub(at(in), at(memo.mean)), at(memo.second),
                                                   hn::Sub(g(d, row, col), at(memo.first))));
                if (applies_relu) {
                  hn::StoreU(hn::MulAdd(deriv, deriv, at(squares)), d, squares + col);
                  deriv = hn::MulAdd(deriv, functor::ReluSlope(at(in)), at(repair));
                }
                hn::StoreU(deriv, d, out + col);
              });
    }
  });
}
