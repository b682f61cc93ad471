// The kernel that clips the derivatives of a recurrence.

inline void Run(const op::ClipRows& op, const Threads& threads) {
  ForEachRow(threads, op.in, [&](int row) HWY_ATTR {
    const float* in = RowData(op.in, row);
    const float length = std::abs(op.scale) * std::sqrt(Dot(in, in, op.in.cols()));
    const bool on_boundary = op.boundaries.Contains(row);
    const bool zeroed = on_boundary && length > op.zero_above;
    const float clip = zeroed ? 0 : length > op.clip_above ? op.clip_above / length : 1;
    const auto scaled = [factor = clip * op.scale](auto d, auto x)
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
