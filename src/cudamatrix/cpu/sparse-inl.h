// Kernels with a sparse operand.

// out += scale * in.
HWY_INLINE void AddScaled(float* out, int cols, float scale, const float* in) {
  const auto sum = [scale](auto d, auto x, auto y)
                       HWY_ATTR { return hn::MulAdd(x, hn::Set(d, scale), y); };
  Map(out, cols, sum, in, out);
}

inline void Run(const op::SparseGemm& op, const Threads& threads) {
  const int cols = op.out.cols();
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    if (op.mode == WriteMode::kOverwrite) std::fill_n(out, cols, 0.0F);
    for (const SparseElement& element : SparseRow(op.left, row)) {
      AddScaled(out, cols, element.value, RowData(op.right, element.index));
    }
  });
}

inline void Run(const op::Densify& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    std::fill_n(out, op.out.cols(), 0.0F);
    for (const SparseElement& element : SparseRow(op.in, row)) out[element.index] = element.value;
  });
}

inline void Run(const op::SparseRowDots& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float sum = 0;
    for (const SparseElement& element : SparseRow(op.left, row)) {
      sum += element.value * RowData(op.right, row)[element.index];
    }
    *RowData(op.out, row) = sum;
  });
}
