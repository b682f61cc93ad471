// A thread that waits for one quad at a time leaves most of the memory's bandwidth idle. So it asks
// for a *burst* of quads of each operand, before it looks at any. Here `n` is always a constant:
// the quads in a burst.

// What a thread's registers hold, of all operands together. gpu/launcher.h has the same rule.
#define QUADS_IN_FLIGHT 8
#define BURST_FOR(operands) ((operands) <= 2 ? 4 : (operands) <= 4 ? 2 : 1)

// Quad q lies q steps from the first. It exists if it is within `rows` and `cols`, as the first is.
typedef struct {
  int row, col, down, across, rows, cols;
} Burst;

FUNCTION Burst make_burst(int row, int col, int down, int across, int rows, int cols) {
  const Burst burst = {row, col, down, across, rows, cols};
  return burst;
}

#define QUAD_ROW(burst, q) (burst.row + (q)*burst.down)
#define QUAD_COL(burst, q) (burst.col + (q)*burst.across)

// The columns that the quad has; not positive if it does not exist.
FUNCTION int count_at(Burst burst, int q) {
  return QUAD_ROW(burst, q) < burst.rows ? min(4, burst.cols - QUAD_COL(burst, q)) : 0;
}

// The first stands in for a quad that does not exist, which saves a branch.
#define FOR_STAND_INS(q, p, burst, n) \
  PRAGMA(unroll)                      \
  for (int q = 0, p = 0; q < (n); ++q, p = count_at(burst, q) > 0 ? q : 0)

RARE_FUNCTION Quad rare_gather(GLOBAL float* data, long start, int cols, int is_bf16, int col,
                               int count) {
  return gather(data, start, cols, is_bf16, col, count);
}

RARE_FUNCTION void rare_scatter(GLOBAL float* data, long place, int is_bf16, int count, Quad quad) {
  scatter(data, place, is_bf16, count, quad);
}

// Starts the loads. Returns whether the quads are still packed, since to unpack is to wait.
FUNCTION int fetch(Quad* quads, int n, View m, Burst burst) {
  const int has_whole_quads =
      (m.cols == burst.cols && m.cols % 4 == 0) || QUAD_COL(burst, n - 1) + 4 <= m.cols;
  const int is_aligned = has_whole_quads && (((int)m.offset | m.stride) & 3) == 0;
#define PLACE (start_of(m, QUAD_ROW(burst, p)) + QUAD_COL(burst, p))
  if (m.stride < 0) {
    FOR_UNROLLED(q, n) quads[q] = quad_of(AS_FLOAT((int)m.offset));
  } else if (is_aligned && m.is_bf16) {
    FOR_STAND_INS(q, p, burst, n) quads[q] = packed_at(BFLOAT16S(m.data) + PLACE);
    return 1;
  } else if (is_aligned) {
    FOR_STAND_INS(q, p, burst, n) quads[q] = quad_at(m.data + PLACE);
  } else if (m.cols == 1 && !m.is_bf16) {
    FOR_STAND_INS(q, p, burst, n) quads[q] = quad_of(m.data[start_of(m, QUAD_ROW(burst, p))]);
  } else {
    FOR_STAND_INS(q, p, burst, n) {
      quads[q] = rare_gather(m.data, start_of(m, QUAD_ROW(burst, p)), m.cols, m.is_bf16,
                             QUAD_COL(burst, p), count_at(burst, p));
    }
  }
  return 0;
}

// Quad q of operand i goes to values[i * n + q].
FUNCTION void load_bursts(Quad* values, int n, const View* in, int operands, Burst burst) {
  int are_packed[QUADS_IN_FLIGHT];
  FOR_UNROLLED(i, operands) are_packed[i] = fetch(values + i * n, n, in[i], burst);
  FOR_UNROLLED(i, operands) {
    if (are_packed[i]) FOR_UNROLLED(q, n) values[i * n + q] = unpacked(values[i * n + q]);
  }
}

FUNCTION void store_at(View m, Burst burst, int q, Quad quad) {
  const int count = count_at(burst, q);
  const long place = m.offset + (long)QUAD_ROW(burst, q) * m.stride + QUAD_COL(burst, q);
  if (count == 4 && (place & 3) == 0) {
    store_aligned(m, place, quad);
  } else if (count > 0) {
    rare_scatter(m.data, place, m.is_bf16, count, quad);
  }
}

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

#define FOR_BURSTS(burst, n, strip, height, width)                                        \
  for (Burst burst = make_burst(strip.first_row, strip.col, strip.step, 0, height, width); \
       burst.row < (strip.count > 0 ? height : 0); burst.row += (n)*strip.step)
#define LOAD_IN(strip, m, row) load(m, row, strip.col, strip.count)

// Adds up the sums of the group's threads, into the strip's row of the optional `out`.
FUNCTION void put_strip(View out, Strip strip, Quad own, int accumulate,
                        SHARED_POINTER float* scratch) {
  Quad sum = down_group(own, strip.span, scratch);
  if (out.stride >= 0 && THREAD < strip.span && strip.count > 0) {
    const Quad before = accumulate ? LOAD_IN(strip, out, strip.number) : quad_of(0.0f);
    FOR_QUAD(k) sum.v[k] += before.v[k];
    store(out, strip.number, strip.col, strip.count, sum);
  }
}
