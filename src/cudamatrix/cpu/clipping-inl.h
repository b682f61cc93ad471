// Kernels that bound values and derivatives.

inline void Run(const op::ClampMagnitudes& op, const Threads& threads) {
  const auto clamp = [least = op.least, most = op.most](auto d, auto x) HWY_ATTR {
    const auto size = hn::Min(hn::Max(hn::Abs(x), hn::Set(d, least)), hn::Set(d, most));
    return KeepingNan(x, hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Neg(size), size));
  };
  MapRows(threads, op.out, clamp, op.in);
}

inline void Run(const op::ClipRows& op, const Threads& threads) {
  const op::Boundaries& at = op.boundaries;
  ForEachRow(threads, op.in, [&](int row) HWY_ATTR {
    const float* in = RowData(op.in, row);
    const float length = std::abs(op.scale) * std::sqrt(Dot(in, in, op.in.cols()));
    const int t = at.first_t + row / at.sequences * at.t_step;
    const bool on_boundary = FloorModulo(t - row % at.sequences, at.interval) < at.width;
    const bool zeroed = on_boundary && length > op.zero_above;
    const float share = zeroed ? 0 : length > op.clip_above ? op.clip_above / length : 1;
    const auto scaled = [factor = share * op.scale](auto d, auto x)
                            HWY_ATTR { return hn::Mul(x, hn::Set(d, factor)); };
    Map(RowData(op.out, row), op.in.cols(), scaled, in);
    const std::array kinds = {length >= op.clip_above, zeroed, true, on_boundary};
    std::copy(kinds.begin(), kinds.end(), RowData(op.kinds, row));
  });
  for (int kind = 0; kind < op::ClipRows::kKinds; ++kind) {
    float count = 0;
    for (int row = 0; row < op.in.rows(); ++row) {
      if (op.valid.empty() || *RowData(op.valid, row) != 0) count += RowData(op.kinds, row)[kind];
    }
    if (!op.counts[kind].empty()) *RowData(op.counts[kind]) += count;
  }
}

inline void Run(const op::ClippingRepair& op, const Threads& /*threads*/) {
  // Of the rows of a D + b R.
  const auto total_length = [&](float a, float b) HWY_ATTR {
    double total = 0;
    for (int row = 0; row < op.dots.rows(); ++row) {
      const float* dots = RowData(op.dots, row);
      total += std::sqrt(std::max(a * a * dots[0] + 2 * a * b * dots[1] + b * b * dots[2], 0.0F));
    }
    return static_cast<float>(total);
  };
  const float proportion = *RowData(op.clipped) / *RowData(op.seen);
  const bool repairs = proportion > op.threshold;
  const float of_d = total_length(1, 0);
  const float of_r = total_length(0, 1);
  const float push = repairs && of_r != 0 ? -op.scale * proportion * of_d / of_r : 0;
  const float of_e = total_length(1, push);
  const float rescale = of_e != 0 ? of_d / of_e : 1;
  RowData(op.out)[0] = rescale;
  RowData(op.out)[1] = rescale * push;
  if (repairs) ++*RowData(op.repairs);
}
