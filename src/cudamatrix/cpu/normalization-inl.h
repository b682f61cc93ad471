// Kernels that normalise rows.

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

struct RowMoments {
  float mean;
  float scale;  // 1 / sqrt(variance + epsilon).
};

HWY_INLINE RowMoments MomentsOfRow(const float* x, int cols, float epsilon) {
  const auto size = static_cast<float>(cols);
  const float mean =
      SumOver(cols, [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, x + col); }) / size;
  const float squares = SumOver(cols, [=](auto d, int col) HWY_ATTR {
    return functor::SquaredDifference(hn::LoadU(d, x + col), hn::Set(d, mean));
  });
  return {mean, 1 / std::sqrt(squares / size + epsilon)};
}

inline void Run(const op::LayerNorm& op, const Threads& threads) {
  const int cols = op.in.cols();
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    const float* x = RowData(op.in, row);
    const RowMoments moments = MomentsOfRow(x, cols, op.epsilon);
    const auto normalized = [moments](auto d, auto value) HWY_ATTR {
      return hn::Mul(hn::Sub(value, hn::Set(d, moments.mean)), hn::Set(d, moments.scale));
    };
    if (op.scales.empty()) return Map(RowData(op.out, row), cols, normalized, x);
    const auto scaled = [=](auto d, auto value, auto scale, auto offset)
                            HWY_ATTR { return hn::MulAdd(normalized(d, value), scale, offset); };
    Map(RowData(op.out, row), cols, scaled, x, RowData(op.scales), RowData(op.offsets));
  });
}

inline void Run(const op::LayerNormBackward& op, const Threads& threads) {
  const int cols = op.x.cols();
  const auto size = static_cast<float>(cols);
  const float* scales = RowData(op.scales);
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    const float* x = RowData(op.x, row);
    const float* dy = RowData(op.y_deriv, row);
    const RowMoments moments = MomentsOfRow(x, cols, op.epsilon);
    const float covariance = SumOver(cols, [=](auto d, int col) HWY_ATTR {
      return functor::BatchNormCovariance(hn::LoadU(d, dy + col), hn::LoadU(d, scales + col),
                                          hn::LoadU(d, x + col), hn::Set(d, moments.mean));
    });
    const float slope = covariance / size * moments.scale * moments.scale;
    const float dy_mean = Dot(dy, scales, cols) / size;
    const auto deriv = [=](auto d, auto g, auto scale, auto value) HWY_ATTR {
      return functor::BatchNormBackward(g, scale, value, hn::Set(d, moments.mean),
                                        hn::Set(d, moments.scale), hn::Set(d, dy_mean),
                                        hn::Set(d, slope));
    };
    Map(RowData(op.out, row), cols, deriv, dy, scales, x);
  });
}
