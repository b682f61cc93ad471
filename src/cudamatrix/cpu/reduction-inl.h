// Kernels that reduce rows or columns.

inline void Run(const op::RowDots& op, const Threads& threads) {
  ForEachRow(threads, op.left, [&](int row) HWY_ATTR {
    const float dot = Dot(RowData(op.left, row), RowData(op.right, row), op.left.cols());
    float& out = *RowData(op.out, row);
    out = op.mode == WriteMode::kAccumulate ? out + dot : dot;
  });
}

inline void Run(const op::RowArgmax& op, const Threads& threads) {
  ForEachRow(threads, op.in, [&](int row) HWY_ATTR {
    const float* in = RowData(op.in, row);
    const float* last = in + op.in.cols() - 1;  // Also the answer if NaN hides the maximum.
    *RowData(op.out, row) = static_cast<float>(std::find(in, last, Maximum(in, op.in.cols())) - in);
  });
}

inline void Run(const op::AddColumnSums& op, const Threads& threads) {
  const Loader in(op.in);
  if (op.of == op::AddColumnSums::Of::kValues) {
    SumColumns(threads, op.in, RowData(op.out), nullptr,
               [in](auto d, int row, int col, auto& sum, auto&)
                   HWY_ATTR { sum = hn::Add(sum, in(d, row, col)); });
  } else {
    SumColumns(threads, op.in, RowData(op.out), nullptr,
               [in](auto d, int row, int col, auto& sum, auto&)
                   HWY_ATTR { sum = hn::MulAdd(in(d, row, col), in(d, row, col), sum); });
  }
}
