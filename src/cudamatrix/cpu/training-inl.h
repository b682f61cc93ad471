// Kernels that take the small decisions of a training step.

inline void Run(const op::ScaleBy& op, const Threads& threads) {
  const float factor = *RowData(op.factor);
  if (op.mode == WriteMode::kOverwrite) {
    factor == 0 ? Run(op::Fill{op.out}, threads)
                : Run(op::Copy{op.out, op.in, op.scale * factor}, threads);
  } else if (factor != 0) {
    Run(op::Add{op.out, op.in, op.scale * factor}, threads);
  }
}

inline void Run(const op::MaxChange& op, const Threads& /*threads*/) {
  const int parts = op.squares.cols();
  float* shares = RowData(op.out);
  const auto clip_scale = [&](int part, float length, float limit) {
    if (limit == 0 || length <= op.limit_scale * limit) return 1.0F;
    ++RowData(op.times_clipped)[part];
    return op.limit_scale * limit / length;
  };
  float total = 0;
  for (int i = 0; i < parts; ++i) {
    const float whole =
        std::abs(op.scale * RowData(op.rates)[i]) * std::sqrt(RowData(op.squares)[i]);
    shares[i] = clip_scale(i, whole, RowData(op.limits)[i]);
    total += (shares[i] * whole) * (shares[i] * whole);
  }
  if (!std::isfinite(total)) {
    std::fill_n(shares, parts + 1, 0.0F);
    return;
  }
  const float common = clip_scale(parts, std::sqrt(total), op.limit);
  for (int i = 0; i < parts; ++i) shares[i] *= common;
  shares[parts] = 1;
}

inline double DotOfMatrices(const CuSubMatrix& a, const CuSubMatrix& b) {
  double sum = 0;
  for (int row = 0; row < a.rows(); ++row) sum += Dot(RowData(a, row), RowData(b, row), a.cols());
  return sum;
}

inline void Run(const op::RestoreNorm& op, const Threads& /*threads*/) {
  const float* squares = RowData(op.squares);
  const double remaining = std::max(squares[1], 0.0F) + DotOfMatrices(op.moments, op.weights);
  if (remaining > 0) *RowData(op.out) *= static_cast<float>(std::sqrt(squares[0] / remaining));
}

inline void Run(const op::SemiOrthogonalScale& op, const Threads& threads) {
  double trace = 0;
  for (int i = 0; i < op.gram.rows(); ++i) trace += RowData(op.gram, i)[i];
  if (trace < 1e-15) return Run(op::Fill{op.out}, threads);
  const double square = DotOfMatrices(op.gram, op.gram) / trace;
  const double spread = op.gram.rows() * square / trace;
  const double speed = spread > 1.1 ? 0.25 : spread > 1.02 ? 0.5 : 1;
  RowData(op.out)[0] = static_cast<float>(square);
  RowData(op.out)[1] = static_cast<float>(speed / square);
}
