// Kernels in which each element is by itself.

inline void Run(const op::Fill& op, const Threads& threads) {
  const float value = op.value;
  if (op.mode == WriteMode::kOverwrite) {
    MapRows(threads, op.out, [value](auto d) HWY_ATTR { return hn::Set(d, value); });
    return;
  }
  const auto shift = [value](auto d, auto x) HWY_ATTR { return hn::Add(x, hn::Set(d, value)); };
  MapRows(threads, op.out, shift, op.out);
}

inline void Run(const op::Copy& op, const Threads& threads) {
  const auto scaled = [scale = op.scale](auto d, auto x)
                          HWY_ATTR { return hn::Mul(x, hn::Set(d, scale)); };
  MapRows(threads, op.out, scaled, op.in);
}

inline void Run(const op::Add& op, const Threads& threads) {
  const auto sum = [scale = op.scale](auto d, auto x, auto y)
                       HWY_ATTR { return hn::MulAdd(x, hn::Set(d, scale), y); };
  MapRows(threads, op.out, sum, op.in, op.out);
}

inline void Run(const op::Transposed& op, const Threads& threads) {
  const float* in = RowData(op.in);
  const ptrdiff_t stride = op.in.stride();
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    for (int col = 0; col < op.out.cols(); ++col) out[col] = in[col * stride + row];
  });
}

inline void Run(const op::Broadcast& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    std::copy_n(RowData(op.row), op.out.cols(), RowData(op.out, row));
  });
}

inline void Run(const op::MultiplyAdd& op, const Threads& threads) {
  const auto multiply = [](auto, auto x, auto factor) HWY_ATTR { return hn::Mul(x, factor); };
  const auto multiply_add = [](auto, auto x, auto factor, auto offset)
                                HWY_ATTR { return hn::MulAdd(x, factor, offset); };
  const int block = op.factors.cols();
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    float* out = RowData(op.out, row);
    const float* in = RowData(op.in, row);
    const float* factors = RowData(op.factors, row % op.factors.rows());
    const float* offsets =
        op.offsets.empty() ? nullptr : RowData(op.offsets, row % op.offsets.rows());
    if (block == 1) {
      const auto uniform =
          [factor = *factors, offset = offsets != nullptr ? *offsets : 0.0F](auto d, auto x)
              HWY_ATTR { return hn::MulAdd(x, hn::Set(d, factor), hn::Set(d, offset)); };
      return Map(out, op.out.cols(), uniform, in);
    }
    for (int col = 0; col < op.out.cols(); col += block) {
      offsets != nullptr ? Map(out + col, block, multiply_add, in + col, factors, offsets)
                         : Map(out + col, block, multiply, in + col, factors);
    }
  });
}

inline void Run(const op::ZeroRows& op, const Threads& threads) {
  ForEachRow(threads, op.out, [&](int row) HWY_ATTR {
    if (*RowData(op.valid, row) == 0) std::fill_n(RowData(op.out, row), op.out.cols(), 0.0F);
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
