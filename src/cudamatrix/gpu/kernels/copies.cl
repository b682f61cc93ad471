// Kernels that copy and fill.

KERNEL transposed(SHAPE, MATRIX(out), MATRIX(in)) {
  EACH_ELEMENT();
  AT(out, row, col) = AT(in, col, row);
}

KERNEL zero_rows(SHAPE, VIEW(out), MATRIX(valid)) {
  const int row = GROUP * BAND + ROW_IN_BAND;
  const int width = row < rows && AT(valid, row, 0) == 0.0f ? cols : 0;
  FOR_QUADS(col, count) store(VIEW_OF(out), row, col, count, quad_of(0.0f));
}

// Word number `position` of a Philox4x32-10 stream, as in base/random.h.
FUNCTION unsigned philox(unsigned key0, unsigned key1, long position) {
  unsigned a = (unsigned)(position >> 18), b = 0, c = (unsigned)(position >> 2) & 0xFFFF, d = 0;
  for (int i = 0; i < 10; ++i, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
    const unsigned next_a = MUL_HI(0xCD9E8D57u, c) ^ b ^ key0;
    const unsigned next_c = MUL_HI(0xD2511F53u, a) ^ d ^ key1;
    b = 0xCD9E8D57u * c;
    d = 0xD2511F53u * a;
    a = next_a;
    c = next_c;
  }
  const int word = (int)(position & 3);
  return word == 0 ? a : word == 1 ? b : word == 2 ? c : d;
}

KERNEL random_mask(SHAPE, MATRIX(out), long seed, float threshold, float base, float slope) {
  EACH_ELEMENT();
  const unsigned word = philox((unsigned)seed, (unsigned)(seed >> 32), (long)row * cols + col);
  const float uniform = (float)word * 0x1p-32f + 0x1p-33f;
  AT(out, row, col) = uniform > threshold ? base + ROUNDED_PRODUCT(slope, uniform) : 0.0f;
}

#define PACKED(m, row, col) AT(m, 0, (long)(row) * ((row) + 1) / 2 + (col))

KERNEL add_lower_triangle(SHAPE, MATRIX(out), MATRIX(in)) {
  EACH_ELEMENT();
  if (col <= row) PACKED(out, row, col) += AT(in, row, col);
}

KERNEL unpack(SHAPE, MATRIX(out), MATRIX(in)) {
  EACH_ELEMENT();
  AT(out, row, col) = col <= row ? PACKED(in, row, col) : 0.0f;
}
