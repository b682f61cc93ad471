// Matrices of either element type, which the kernels that move the most bytes read and write four
// columns at a time: a *quad*, in one access if it is aligned.

// A matrix that repeats down and across. With a negative stride it is a constant, whose bits are in
// the offset; an absent matrix is the constant 0.
typedef struct {
  GLOBAL float* data;
  long offset;
  int stride, rows, cols, is_bf16;
} View;

FUNCTION View make_view(GLOBAL float* data, long offset, int stride, int rows, int cols,
                        int is_bf16) {
  const View view = {data, offset, stride, rows, cols, is_bf16};
  return view;
}

// As a kernel's parameters, and from those.
#define VIEW(m) MATRIX(m), int m##_rows, int m##_cols, int m##_is_bf16
#define VIEW_OF(m) make_view(m, m##_offset, m##_stride, m##_rows, m##_cols, m##_is_bf16)

typedef struct {
  float v[4];
} Quad;
#define FOR_QUAD(k) for (int k = 0; k < 4; ++k)

FUNCTION Quad quad_of(float value) {
  const Quad quad = {{value, value, value, value}};
  return quad;
}

#define WRAPPED(i, size) ((i) < (size) ? (i) : (size) == 1 ? 0 : (i) % (size))
#define BFLOAT16S(m) ((GLOBAL unsigned short*)(m).data)

FUNCTION unsigned to_bfloat16(float value) {
  const unsigned bits = (unsigned)AS_INT(value);
  return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

FUNCTION float element_at(View m, long place) {
  return m.is_bf16 ? AS_FLOAT((unsigned)BFLOAT16S(m)[place] << 16) : m.data[place];
}

// Only the first `count` columns matter, and no others are touched.
FUNCTION Quad load(View m, int row, int col, int count) {
  if (m.stride < 0) return quad_of(AS_FLOAT((int)m.offset));
  const long start = m.offset + (long)WRAPPED(row, m.rows) * m.stride;
  if (m.cols == 1) return quad_of(element_at(m, start));
  const int first = WRAPPED(col, m.cols);
  const long place = start + first;
  Quad quad;
  if (first + 4 > m.cols || (place & 3) != 0) {
    FOR_QUAD(k) quad.v[k] = k < count ? element_at(m, start + WRAPPED(first + k, m.cols)) : 0.0f;
  } else if (m.is_bf16) {
    const uint2 pairs = *(GLOBAL const uint2*)(BFLOAT16S(m) + place);
    quad.v[0] = AS_FLOAT(pairs.x << 16);
    quad.v[1] = AS_FLOAT(pairs.x & 0xffff0000u);
    quad.v[2] = AS_FLOAT(pairs.y << 16);
    quad.v[3] = AS_FLOAT(pairs.y & 0xffff0000u);
  } else {
    const float4 values = *(GLOBAL const float4*)(m.data + place);
    quad.v[0] = values.x;
    quad.v[1] = values.y;
    quad.v[2] = values.z;
    quad.v[3] = values.w;
  }
  return quad;
}

FUNCTION void store(View m, int row, int col, int count, Quad quad) {
  const long place = m.offset + (long)row * m.stride + col;
  if (count < 4 || (place & 3) != 0) {
    FOR_QUAD(k) {
      if (k < count && m.is_bf16) BFLOAT16S(m)[place + k] = (unsigned short)to_bfloat16(quad.v[k]);
      if (k < count && !m.is_bf16) m.data[place + k] = quad.v[k];
    }
  } else if (m.is_bf16) {
    uint2 pairs;
    pairs.x = to_bfloat16(quad.v[0]) | to_bfloat16(quad.v[1]) << 16;
    pairs.y = to_bfloat16(quad.v[2]) | to_bfloat16(quad.v[3]) << 16;
    *(GLOBAL uint2*)(BFLOAT16S(m) + place) = pairs;
  } else {
    float4 values;
    values.x = quad.v[0];
    values.y = quad.v[1];
    values.z = quad.v[2];
    values.w = quad.v[3];
    *(GLOBAL float4*)(m.data + place) = values;
  }
}

// The quads of `row` that a lane has, up to `width`, as in EACH_ROW().
#define FOR_QUADS(col, count) \
  for (int col = 4 * LANE, count; count = min(4, width - col), count > 0; col += 4 * LANES)
#define HERE(m) load(m, row, col, count)

FUNCTION int is_valid(View flags, int row) { return load(flags, row, 0, 1).v[0] != 0.0f; }

// A thread's part where it walks down one quad of columns. A group has `span` quads side by side,
// and the rows are dealt out among the threads of `strips` groups.
typedef struct {
  int col, count;  // The count is not positive beyond the last column.
  int number, first_row, step, span;
} Strip;

FUNCTION Strip strip_of(int group, int cols, int span, int strips) {
  const int across = (cols + 4 * span - 1) / (4 * span);
  Strip strip;
  strip.col = (group % across * span + THREAD % span) * 4;
  strip.count = min(4, cols - strip.col);
  strip.number = group / across;
  strip.first_row = strip.number * (THREADS / span) + THREAD / span;
  strip.step = strips * (THREADS / span);
  strip.span = span;
  return strip;
}

#define FOR_ROWS(row, strip, rows) \
  for (int row = strip.first_row; row < (strip.count > 0 ? rows : 0); row += strip.step)
#define LOAD_IN(strip, m, row) load(m, row, strip.col, strip.count)

// Adds up the sums of the group's threads, into the strip's row of the optional `out`.
FUNCTION void put_strip(View out, Strip strip, Quad sum, int accumulate,
                        SHARED_POINTER float* scratch) {
  FOR_QUAD(k) sum.v[k] = down_group(sum.v[k], strip.span, scratch);
  if (out.stride >= 0 && THREAD < strip.span && strip.count > 0) {
    const Quad before = accumulate ? LOAD_IN(strip, out, strip.number) : quad_of(0.0f);
    FOR_QUAD(k) sum.v[k] += before.v[k];
    store(out, strip.number, strip.col, strip.count, sum);
  }
}
