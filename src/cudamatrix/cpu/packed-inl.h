// Kernels of packed triangles.

inline float* PackedRow(const CuSubMatrix& packed, int row) {
  return RowData(packed) + ptrdiff_t{row} * (row + 1) / 2;
}

inline void Run(const op::AddLowerTriangle& op, const Threads& threads) {
  const auto sum = [](auto, auto x, auto y) HWY_ATTR { return hn::Add(x, y); };
  ForEachRow(threads, op.in, [&](int row) HWY_ATTR {
    Map(PackedRow(op.out, row), row + 1, sum, PackedRow(op.out, row), RowData(op.in, row));
  });
}

inline void Run(const op::Unpack& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    std::copy_n(PackedRow(op.in, row), row + 1, out);
    std::fill(out + row + 1, out + op.out.cols(), 0.0F);
  });
}
