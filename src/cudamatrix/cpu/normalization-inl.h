// Kernels that normalise rows (Normalize) and columns (BatchNorm).

inline constexpr float kMeanSquareFloor = 0x1p-66F;

// out = a * x + b * y.
HWY_INLINE void Combine(float* out, int cols, float a, const float* x, float b, const float* y) {
  const auto sum = [=](auto d, auto first, auto second) HWY_ATTR {
    return hn::MulAdd(first, hn::Set(d, a), hn::Mul(second, hn::Set(d, b)));
  };
  Map(out, cols, sum, x, y);
}

inline void Run(const op::Normalize& op, const Threads& threads) {
  const int block = op.block_dim;
  const bool with_log = op.out.cols() > op.in.cols();
  const float target = static_cast<float>(block) * op.target_rms * op.target_rms;
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* y = RowData(op.out, row);
    const float* x = RowData(op.in, row);
    for (int col = 0; col < op.in.cols(); col += block, x += block, y += block) {
      const float excess = std::sqrt(std::max(Dot(x, x, block) / target, kMeanSquareFloor));
      const auto scaled = [scale = 1 / excess](auto d, auto value)
                              HWY_ATTR { return hn::Mul(value, hn::Set(d, scale)); };
      Map(y, block, scaled, x);
      if (with_log) (y++)[block] = std::log(op.target_rms * excess);
    }
  });
}

inline void Run(const op::NormalizeBackward& op, const Threads& threads) {
  const int block = op.block_dim;
  const bool with_log = op.y_deriv.cols() > op.x.cols();
  const float target = static_cast<float>(block) * op.target_rms * op.target_rms;
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    const float* g = RowData(op.y_deriv, row);
    for (int col = 0; col < op.x.cols(); col += block, g += block) {
      const float* x = RowData(op.x, row) + col;
      const float squares = Dot(x, x, block);
      const bool floored = squares / target <= kMeanSquareFloor;
      const float scale = 1 / std::sqrt(floored ? kMeanSquareFloor : squares / target);
      float along_x = floored ? 0 : -scale * Dot(g, x, block) / squares;
      if (with_log) {
        along_x += g[block] / std::max(squares, static_cast<float>(block) * kMeanSquareFloor);
      }
      Combine(RowData(op.out, row) + col, block, scale, g, along_x, x);
      if (with_log) ++g;
    }
  });
}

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

inline double SampleCount(const op::BatchNormShape& shape, int dim) {
  const int blocks = dim / shape.block_dim;
  return static_cast<double>(shape.live_rows) * blocks;
}

inline void Run(const op::BatchNorm& op, const Threads& threads) {
  const BatchNormMemo memo(op.memo, op.shape);
  SumColumns(threads, op.in, memo.first, memo.second,
             [x = Loader(op.in)](auto d, int row, int col, auto& sum, auto& squares) HWY_ATTR {
               sum = hn::Add(sum, x(d, row, col));
               squares = hn::MulAdd(x(d, row, col), x(d, row, col), squares);
             });

  const double count = SampleCount(op.shape, op.in.cols());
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

  const auto normalized = [](auto, auto x, auto mean, auto scale)
                              HWY_ATTR { return hn::Mul(hn::Sub(x, mean), scale); };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    Map(RowData(op.out, row), op.out.cols(), normalized, RowData(op.in, row), memo.mean,
        memo.scale);
  });
}

// With c = x - mean: out = scale * (g - mean(g) - c * mean(g c) * (scale / target_rms)^2).
// It reads x, which a rectifier below has to keep anyway, so that y need not be kept too.
inline void Run(const op::BatchNormBackward& op, const Threads& threads) {
  const BatchNormMemo memo(op.memo, op.shape);
  SumColumns(threads, op.x, memo.first, memo.second,
             [x = Loader(op.x), g = Loader(op.y_deriv), mean = memo.mean](
                 auto d, int row, int col, auto& sum, auto& dot) HWY_ATTR {
               const auto centred = hn::Sub(x(d, row, col), hn::LoadU(d, mean + col));
               sum = hn::Add(sum, g(d, row, col));
               dot = hn::MulAdd(g(d, row, col), centred, dot);
             });

  const double count = SampleCount(op.shape, op.x.cols());
  for (int col = 0; col < op.shape.block_dim; ++col) {
    const double ratio = memo.scale[col] / op.shape.target_rms;
    memo.Spread(memo.first, col, memo.Folded(memo.first, col) / count);
    memo.Spread(memo.second, col, memo.Folded(memo.second, col) / count * ratio * ratio);
  }

  const auto deriv = [](auto, auto x, auto g, auto mean, auto scale, auto g_mean,
                        auto pull) HWY_ATTR {
    return hn::Mul(scale, hn::NegMulAdd(hn::Sub(x, mean), pull, hn::Sub(g, g_mean)));
  };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    Map(RowData(op.out, row), op.out.cols(), deriv, RowData(op.x, row), RowData(op.y_deriv, row),
        memo.mean, memo.scale, memo.first, memo.second);
  });
}
