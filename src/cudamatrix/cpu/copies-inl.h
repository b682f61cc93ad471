// Kernels that copy and fill.

inline void Run(const op::Transposed& op, const Threads& threads) {
  const float* in = RowData(op.in);
  const ptrdiff_t stride = op.in.stride();
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    for (int col = 0; col < op.out.cols(); ++col) out[col] = in[col * stride + row];
  });
}

inline void Run(const op::ZeroRows& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    if (*RowData(op.valid, row) == 0)
      std::memset(RowAddress(op.out, row), 0, BytesOf(op.out.Row(0)));
  });
}

// Highway has no widening multiplication on every target, so Philox is left to the compiler's
// vectoriser, which here works for the same instruction set.
inline void Run(const op::RandomMask& op, const Threads& threads) {
  constexpr int kBlocks = 32;
  const auto mask = [threshold = op.threshold, base = op.base, slope = op.slope](auto d,
                                                                                 auto u) HWY_ATTR {
    const auto kept = hn::Add(hn::Mul(u, hn::Set(d, slope)), hn::Set(d, base));
    return hn::IfThenElseZero(hn::Gt(u, hn::Set(d, threshold)), kept);
  };
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    std::array<float, size_t{4} * kBlocks> uniform;
    for (int col = 0; col < op.out.cols();) {
      const uint64_t position = uint64_t{1} * row * op.out.cols() + col;
      for (size_t block = 0; block < kBlocks; ++block) {
        const std::array<uint32_t, 4> words = PhiloxBlock(op.seed, position / 4 + block);
        for (size_t i = 0; i < 4; ++i) uniform[4 * block + i] = ToUniform(words[i]);
      }
      const auto skipped = static_cast<int>(position % 4);
      const int count = std::min(Size(uniform) - skipped, op.out.cols() - col);
      Map(RowData(op.out, row) + col, count, mask, uniform.data() + skipped);
      col += count;
    }
  });
}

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
