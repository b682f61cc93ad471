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
#define FOR_QUAD(k) FOR_UNROLLED(k, 4)

FUNCTION Quad quad_of(float value) {
  const Quad quad = {{value, value, value, value}};
  return quad;
}

// These two need an aligned address.
FUNCTION Quad quad_at(GLOBAL const float* place) {
  const float4 values = *(GLOBAL const float4*)place;
  const Quad quad = {{values.x, values.y, values.z, values.w}};
  return quad;
}

FUNCTION void put_quad(GLOBAL float* place, Quad quad) {
  float4 values;
  values.x = quad.v[0];
  values.y = quad.v[1];
  values.z = quad.v[2];
  values.w = quad.v[3];
  *(GLOBAL float4*)place = values;
}

#define WRAPPED(i, size) ((i) < (size) ? (i) : (size) == 1 ? 0 : (i) % (size))
#define BFLOAT16S(data) ((GLOBAL unsigned short*)(data))

FUNCTION unsigned to_bfloat16(float value) {
  const unsigned bits = (unsigned)AS_INT(value);
  return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

FUNCTION unsigned to_bfloat16_pair(float low, float high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return to_bfloat16(low) | to_bfloat16(high) << 16;
#endif
}

FUNCTION float element_at(GLOBAL float* data, int is_bf16, long place) {
  return is_bf16 ? AS_FLOAT((unsigned)BFLOAT16S(data)[place] << 16) : data[place];
}

// Four bf16 values as they lie in memory, in the first half of a quad.
FUNCTION Quad packed_at(GLOBAL const unsigned short* place) {
  const uint2 pairs = *(GLOBAL const uint2*)place;
  const Quad quad = {{AS_FLOAT(pairs.x), AS_FLOAT(pairs.y), 0.0f, 0.0f}};
  return quad;
}

FUNCTION Quad unpacked(Quad packed) {
  const unsigned low = (unsigned)AS_INT(packed.v[0]), high = (unsigned)AS_INT(packed.v[1]);
  const Quad quad = {{AS_FLOAT(low << 16), AS_FLOAT(low & 0xffff0000u), AS_FLOAT(high << 16),
                      AS_FLOAT(high & 0xffff0000u)}};
  return quad;
}

FUNCTION long start_of(View m, int row) { return m.offset + (long)WRAPPED(row, m.rows) * m.stride; }

// Element by element, from the row that begins at `start`.
FUNCTION Quad gather(GLOBAL float* data, long start, int cols, int is_bf16, int col, int count) {
  int at = WRAPPED(col, cols);
  Quad quad;
  FOR_QUAD(k) {
    quad.v[k] = k < count ? element_at(data, is_bf16, start + at) : 0.0f;
    at = at + 1 < cols ? at + 1 : 0;
  }
  return quad;
}

// Only the first `count` columns matter, and no others are touched.
FUNCTION Quad load(View m, int row, int col, int count) {
  if (m.stride < 0) return quad_of(AS_FLOAT((int)m.offset));
  const long start = start_of(m, row), place = start + col;
  if (col + 4 > m.cols || (place & 3) != 0) return gather(m.data, start, m.cols, m.is_bf16, col, count);
  return m.is_bf16 ? unpacked(packed_at(BFLOAT16S(m.data) + place)) : quad_at(m.data + place);
}

FUNCTION void scatter(GLOBAL float* data, long place, int is_bf16, int count, Quad quad) {
  FOR_QUAD(k) {
    if (k < count && is_bf16) BFLOAT16S(data)[place + k] = (unsigned short)to_bfloat16(quad.v[k]);
    if (k < count && !is_bf16) data[place + k] = quad.v[k];
  }
}

FUNCTION void store_aligned(View m, long place, Quad quad) {
  if (m.is_bf16) {
    uint2 pairs;
    pairs.x = to_bfloat16_pair(quad.v[0], quad.v[1]);
    pairs.y = to_bfloat16_pair(quad.v[2], quad.v[3]);
    *(GLOBAL uint2*)(BFLOAT16S(m.data) + place) = pairs;
  } else {
    put_quad(m.data + place, quad);
  }
}

FUNCTION void store(View m, int row, int col, int count, Quad quad) {
  const long place = m.offset + (long)row * m.stride + col;
  if (count == 4 && (place & 3) == 0) {
    store_aligned(m, place, quad);
  } else {
    scatter(m.data, place, m.is_bf16, count, quad);
  }
}

// The quads of `row` that a lane has, up to `width`, as in EACH_ROW().
#define FOR_QUADS(col, count) \
  for (int col = 4 * LANE, count; count = min(4, width - col), count > 0; col += 4 * LANES)
#define HERE(m) load(m, row, col, count)

// Sums the quads of the threads that are a multiple of `span` apart, and gives each of them the
// result. The span is a power of two, up to the lanes.
#define QUAD_SCRATCH SHARED float scratch[4 * THREADS]
FUNCTION Quad down_group(Quad quad, int span, SHARED_POINTER float* scratch) {
  FOR_QUAD(k) scratch[k * THREADS + THREAD] = quad.v[k];
  BARRIER();
  if (ROW_IN_BAND < 4) {
    SHARED_POINTER float* column = scratch + ROW_IN_BAND * THREADS + LANE;
    float sum = 0.0f;
    FOR_UNROLLED(band, BAND) sum += column[band * LANES];
    *column = sum;
  }
  BARRIER();
  Quad sum = quad_of(0.0f);
  for (int lane = 0; lane < LANES; lane += span) {
    FOR_QUAD(k) sum.v[k] += scratch[k * THREADS + lane + (THREAD & (span - 1))];
  }
  BARRIER();
  return sum;
}
