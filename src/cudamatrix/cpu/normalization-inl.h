// Kernels that normalise rows, and batch-norm's backward pass.

using op::kMeanSquareFloor;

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

// Threads split the columns, so their number does not change the order of the sum of squares.
inline void Run(const op::BatchNormBackward& op, const Threads& threads) {
  const int cols = op.out.cols();
  const float floor = op.x.rectifies ? 0 : -std::numeric_limits<float>::infinity();
  // For the vectors that are absent.
  const std::vector<float> zeros(cols);
  const std::vector<float> ones(cols, 1);
  std::vector<float> unwanted(cols);
  const op::FusedRelu relu = op.relu.value_or(op::FusedRelu());
  const float* repair = relu.repair.empty() ? zeros.data() : RowData(relu.repair);
  float* squares = relu.deriv_squares.empty() ? unwanted.data() : RowData(relu.deriv_squares);
  threads.Split(cols, kCacheLineFloats, op.out.rows(), [&](int begin, int end) HWY_ATTR {
    const FloatRows x(op.x.values, begin, end);
    const FloatRows y_deriv(op.y_deriv, begin, end);
    const FloatRows results(op.out, begin, end);
    for (int row = 0; row < op.out.rows(); results.Finish(row++)) {
      float* out = results.ToWrite(row);
      if (!op.valid.empty() && *RowData(op.valid, row) == 0) {
        std::copy(repair + begin, repair + end, out + begin);
        continue;
      }
      const CuSubMatrix& masks = op.dropout_mask;
      const std::array<const float*, 7> in = {
          y_deriv.Read(row),
          masks.empty() ? ones.data() : RowData(masks, row % masks.rows()),
          x.Read(row),
          RowData(op.mean),
          RowData(op.scale),
          RowData(op.deriv_mean),
          RowData(op.deriv_slope)};
      ForEachVector(begin, end, [=, has_relu = op.relu.has_value()](auto d, int col) HWY_ATTR {
        const auto at = [d, col](const float* values)
                            HWY_ATTR { return hn::LoadU(d, values + col); };
        const auto input = functor::AtLeast(at(in[2]), hn::Set(d, floor));
        auto deriv = functor::BatchNormBackward(at(in[0]), at(in[1]), input, at(in[3]), at(in[4]),
                                                at(in[5]), at(in[6]));
        if (has_relu) {
          hn::StoreU(hn::MulAdd(deriv, deriv, at(squares)), d, squares + col);
          deriv = functor::ReluBackward(input, deriv, at(repair));
        }
        hn::StoreU(deriv, d, out + col);
      });
    }
  });
}
