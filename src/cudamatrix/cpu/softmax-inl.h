// Kernels of softmax and argmax. They pass NaN on, so that a diverged model shows.

inline void Softmax(float* out, const float* in, int cols) {
  const float maximum = Maximum(in, cols);
  const float sum = SumOver(cols, [=](auto d, int col) HWY_ATTR {
    const auto value = ExpOf(hn::Sub(hn::LoadU(d, in + col), hn::Set(d, maximum)));
    hn::StoreU(value, d, out + col);
    return value;
  });
  const auto normalized = [scale = 1 / sum](auto d, auto value) HWY_ATTR {
    const auto floor = hn::Set(d, 1e-20F);
    const auto y = hn::Mul(value, hn::Set(d, scale));
    return hn::IfThenElse(hn::Lt(y, floor), floor, y);
  };
  Map(out, cols, normalized, out);
}

inline void LogSoftmax(float* out, const float* in, int cols) {
  const float maximum = Maximum(in, cols);
  const float sum = SumOver(cols, [=](auto d, int col) HWY_ATTR {
    return ExpOf(hn::Sub(hn::LoadU(d, in + col), hn::Set(d, maximum)));
  });
  const auto shifted = [maximum, log_sum = std::log(sum)](auto d, auto x) HWY_ATTR {
    return hn::Sub(hn::Sub(x, hn::Set(d, maximum)), hn::Set(d, log_sum));
  };
  Map(out, cols, shifted, in);
}

inline void SoftmaxBackward(float* out, const float* y, const float* y_deriv, int cols) {
  const auto deriv = [dot = Dot(y, y_deriv, cols)](auto d, auto value, auto g)
                         HWY_ATTR { return hn::Mul(value, hn::Sub(g, hn::Set(d, dot))); };
  Map(out, cols, deriv, y, y_deriv);
}

inline void LogSoftmaxBackward(float* out, const float* y, const float* y_deriv, int cols) {
  const float sum =
      SumOver(cols, [=](auto d, int col) HWY_ATTR { return hn::LoadU(d, y_deriv + col); });
  const auto deriv = [sum](auto d, auto value, auto g)
                         HWY_ATTR { return hn::NegMulAdd(ExpOf(value), hn::Set(d, sum), g); };
  Map(out, cols, deriv, y, y_deriv);
}

inline void Run(const op::Softmax& op, const Threads& threads) {
  const auto function = op.kind == op::SoftmaxKind::kLog ? LogSoftmax : Softmax;
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    function(RowData(op.out, row), RowData(op.in, row), op.out.cols());
  });
}

inline void Run(const op::SoftmaxBackward& op, const Threads& threads) {
  const auto function = op.kind == op::SoftmaxKind::kLog ? LogSoftmaxBackward : SoftmaxBackward;
  const int cols = op.out.cols();
  threads.Split(op.out.rows(), 1, cols, [&](int begin, int end) HWY_ATTR {
    const FloatRows out(op.out, 0, cols);
    for (int row = begin; row < end; out.Finish(row++))
      function(out.ToWrite(row), RowData(op.y, row), RowData(op.y_deriv, row), cols);
  });
}

inline void Run(const op::CrossEntropyBackward& op, const Threads& threads) {
  const int cols = op.out.cols();
  threads.Split(op.out.rows(), 1, cols, [&](int begin, int end) HWY_ATTR {
    const FloatRows out(op.out, 0, cols);
    for (int row = begin; row < end; out.Finish(row++)) {
      float sum = 0;
      for (const SparseElement& label : SparseRow(op.y_deriv, row)) sum += label.value;
      const auto deriv = [sum](auto d, auto value)
                             HWY_ATTR { return hn::Mul(ExpOf(value), hn::Set(d, -sum)); };
      Map(out.ToWrite(row), cols, deriv, RowData(op.y, row));
      for (const SparseElement& label : SparseRow(op.y_deriv, row))
        out.ToWrite(row)[label.index] += label.value;
    }
  });
  for (int row = 0; !op.deriv_squares.empty() && row < op.out.rows(); ++row) {
    for (const SparseElement& label : SparseRow(op.y_deriv, row))
      RowData(op.deriv_squares)[label.index] += label.value * label.value;
  }
}

inline void Run(const op::RowArgmax& op, const Threads& threads) {
  ForEachRow(threads, op.in, [&](int row) HWY_ATTR {
    const float* in = RowData(op.in, row);
    const float* last = in + op.in.cols() - 1;  // Also the answer if NaN hides the maximum.
    *RowData(op.out, row) = static_cast<float>(std::find(in, last, Maximum(in, op.in.cols())) - in);
  });
}
