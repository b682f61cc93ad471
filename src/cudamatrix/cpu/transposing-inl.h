// Transposes in registers. Highway has no shuffle for this that spans its targets; the compiler
// has.

// Only AVX-512 interleaves more than four lanes in one instruction.
inline constexpr int kSquare = HWY_TARGET == HWY_AVX3 ? 16 : 4;

// Each round interleaves the rows of the upper half with those of the lower.
template <int... kIndex>
HWY_INLINE void TransposeSquare(float* out, ptrdiff_t out_stride, const float* in,
                                ptrdiff_t in_stride, std::integer_sequence<int, kIndex...>) {
  using Row [[gnu::vector_size(kSquare * sizeof(float)), gnu::aligned(4), gnu::may_alias]] = float;
  constexpr int kHalf = kSquare / 2;
  Row rows[] = {*reinterpret_cast<const Row*>(in + kIndex * in_stride)...};  // NOLINT(*-c-arrays)
#pragma GCC unroll 4
  for (int width = 1; width < kSquare; width *= 2) {
    const Row before[] = {rows[kIndex]...};  // NOLINT(*-c-arrays)
#pragma GCC unroll 8
    for (ptrdiff_t i = 0; i < kHalf; ++i) {
      const Row upper = before[i];
      const Row lower = before[i + kHalf];
      rows[2 * i] = __builtin_shufflevector(upper, lower, (kIndex / 2 + kIndex % 2 * kSquare)...);
      rows[2 * i + 1] =
          __builtin_shufflevector(upper, lower, (kHalf + kIndex / 2 + kIndex % 2 * kSquare)...);
    }
  }
  ((*reinterpret_cast<Row*>(out + kIndex * out_stride) = rows[kIndex]), ...);
}

// out(j, i) = in(i, j).
inline void TransposeInto(float* out, ptrdiff_t out_stride, const float* in, ptrdiff_t in_stride,
                          int rows, int cols) {
  ptrdiff_t col = 0;
  for (; rows % kSquare == 0 && col + kSquare <= cols; col += kSquare) {
    for (ptrdiff_t row = 0; row < rows; row += kSquare) {
      TransposeSquare(out + col * out_stride + row, out_stride, in + row * in_stride + col,
                      in_stride, std::make_integer_sequence<int, kSquare>());
    }
  }
  for (; col < cols; ++col) {
    for (ptrdiff_t row = 0; row < rows; ++row)
      out[col * out_stride + row] = in[row * in_stride + col];
  }
}
