// The functors of ops/functors.inc, and the map and the reductions over them. All threads of a
// launch take the same case of a switch, so it costs next to nothing.

typedef float Real;
#define K(value) ((float)(value))
#define IfThenElse(condition, yes, no) ((condition) ? (yes) : (no))
#define MulAdd(x, y, z) ((x) * (y) + (z))
#define Abs fabs
#define Sqrt sqrt
#define ExpOf exp
#define LogOf log
#define CosOf cos
// Some drivers never quite reach 1, which would leave a saturated unit a slope.
FUNCTION float TanhOf(float x) { return fabs(x) > 10.0f ? copysign(1.0f, x) : tanh(x); }

#define FUNCTOR(name, arity, parameters, body) FUNCTION float name parameters { body; }
#include "cudamatrix/ops/functors.inc"

enum {
#define FUNCTOR(name, arity, parameters, body) k##name,
#include "cudamatrix/ops/functors.inc"
};

// Element k of quad q of operand i, as load_bursts() leaves it.
#define OPERAND(i) values[(i)*n + q].v[k]
#define ARGUMENTS_1 OPERAND(0)
#define ARGUMENTS_2 ARGUMENTS_1, OPERAND(1)
#define ARGUMENTS_3 ARGUMENTS_2, OPERAND(2)
#define ARGUMENTS_4 ARGUMENTS_3, OPERAND(3)
#define ARGUMENTS_5 ARGUMENTS_4, OPERAND(4)
#define ARGUMENTS_6 ARGUMENTS_5, OPERAND(5)
#define ARGUMENTS_7 ARGUMENTS_6, OPERAND(6)
#define MOST_OPERANDS 7
#define OPERANDS_FOR(n) ((n) == 1 ? MOST_OPERANDS : QUADS_IN_FLIGHT / (n))

// The results take the place of the first operand.
FUNCTION void apply(int functor, Quad* values, int n) {
  switch (functor) {
#define FUNCTOR(name, arity, parameters, body)                                                   \
  case k##name:                                                                                  \
    if (n == BURST_FOR(arity)) FOR_UNROLLED(q, n) FOR_QUAD(k) OPERAND(0) = name(ARGUMENTS_##arity); \
    break;
#include "cudamatrix/ops/functors.inc"
  }
}

// Adds the terms of the first counts[q] columns of each quad q.
FUNCTION Quad add_terms(Quad sum, int functor, const Quad* values, const int* counts, int n) {
  switch (functor) {
#define FUNCTOR(name, arity, parameters, body)
#define SUMMAND(name, arity, parameters, body)                                        \
  case k##name:                                                                       \
    if (n <= BURST_FOR(arity))                                                        \
      FOR_UNROLLED(q, n) FOR_QUAD(k) sum.v[k] += k < counts[q] ? name(ARGUMENTS_##arity) : 0.0f; \
    break;
#include "cudamatrix/ops/functors.inc"
  }
  return sum;
}

// Each of the three is a function, which tasks.cl calls too, and a kernel. The host passes the
// length of the bursts, and a branch makes it a constant.
#define FOUR_VIEWS VIEW(a), VIEW(b), VIEW(c), VIEW(d)
#define FOUR_VIEWS_OF VIEW_OF(a), VIEW_OF(b), VIEW_OF(c), VIEW_OF(d)

// The threads cover `down` rows, one after another, so that a narrow matrix leaves no lane idle.
// A burst goes on in steps of as many.
FUNCTION void map_burst(int n, int group, int down, View out, int functor, const View* in) {
  const unsigned number = (unsigned)group * THREADS + THREAD, across = (out.cols + 3) / 4;
  if (number / across >= (unsigned)down) return;
  const Burst burst = make_burst(number / across, number % across * 4, down, 0, out.rows, out.cols);
  Quad values[QUADS_IN_FLIGHT];
  load_bursts(values, n, in, OPERANDS_FOR(n), burst);
  apply(functor, values, n);
  FOR_UNROLLED(q, n) store_at(out, burst, q, values[q]);
}

KERNEL_FOR(4) map(SHAPE, VIEW(out), int functor, FOUR_VIEWS, VIEW(e), VIEW(f), VIEW(g), int length) {
  const View in[] = {FOUR_VIEWS_OF, VIEW_OF(e), VIEW_OF(f), VIEW_OF(g)};
  if (length == 4) map_burst(4, GROUP, rows, VIEW_OF(out), functor, in);
  if (length == 2) map_burst(2, GROUP, rows, VIEW_OF(out), functor, in);
  if (length == 1) map_burst(1, GROUP, rows, VIEW_OF(out), functor, in);
}

FUNCTION Quad sum_across(int n, int functor, const View* in, int row, int span) {
  Quad sum = quad_of(0.0f);
  for (Burst burst = make_burst(row, (THREAD & (span - 1)) * 4, 0, 4 * span, in->rows, in->cols);
       count_at(burst, 0) > 0; burst.col += n * burst.across) {
    Quad values[QUADS_IN_FLIGHT];
    int counts[4];
    load_bursts(values, n, in, OPERANDS_FOR(n), burst);
    FOR_UNROLLED(q, n) counts[q] = count_at(burst, q);
    sum = add_terms(sum, functor, values, counts, n);
  }
  return sum;
}

// A row has `span` threads.
FUNCTION void sum_rows(int group, View out, int functor, const View* in, int length, int span,
                       int accumulate, SHARED_POINTER float* scratch) {
  const int row = group * (THREADS / span) + THREAD / span;
  const Quad own =
      length == 4 ? sum_across(4, functor, in, row, span) : sum_across(2, functor, in, row, span);
  const float sum = across_span(SUM, (own.v[0] + own.v[1]) + (own.v[2] + own.v[3]), span, scratch);
  if ((THREAD & (span - 1)) == 0 && row < in->rows)
    put(out.data + out.offset + (long)row * out.stride, sum, accumulate);
}

KERNEL row_sums(SHAPE, VIEW(out), int functor, FOUR_VIEWS, int length, int span, int accumulate) {
  SHARED float scratch[THREADS];
  const View in[] = {FOUR_VIEWS_OF};
  sum_rows(GROUP, VIEW_OF(out), functor, in, length, span, accumulate, scratch);
}

FUNCTION void sum_down(int n, Quad* sums, int functor, int second_functor, const View* in,
                       View valid, Strip strip) {
  FOR_BURSTS(burst, n, strip, in->rows, in->cols) {
    float flags[4];
    Quad values[QUADS_IN_FLIGHT];
    int counts[4];
    FOR_STAND_INS(q, p, burst, n)
      flags[q] = valid.stride < 0 ? 1.0f : valid.data[start_of(valid, QUAD_ROW(burst, p))];
    load_bursts(values, n, in, OPERANDS_FOR(n), burst);
    FOR_UNROLLED(q, n) counts[q] = flags[q] != 0.0f ? count_at(burst, q) : 0;
    sums[0] = add_terms(sums[0], functor, values, counts, n);
    sums[1] = add_terms(sums[1], second_functor, values, counts, n);
  }
}

// The results have a row for each strip. The second is optional, and so is `valid`.
FUNCTION void sum_columns(int group, View first, View second, int functor, int second_functor,
                          const View* in, View valid, int length, int span, int accumulate,
                          SHARED_POINTER float* scratch) {
  const Strip strip = strip_of(group, first.cols, span, first.rows);
  Quad sums[] = {quad_of(0.0f), quad_of(0.0f)};
  if (length == 4) {
    sum_down(4, sums, functor, second_functor, in, valid, strip);
  } else {
    sum_down(2, sums, functor, second_functor, in, valid, strip);
  }
  put_strip(first, strip, sums[0], accumulate, scratch);
  put_strip(second, strip, sums[1], accumulate, scratch);
}

KERNEL column_sums(SHAPE, VIEW(first), VIEW(second), int functor, int second_functor, FOUR_VIEWS,
                   VIEW(valid), int length, int span, int accumulate) {
  QUAD_SCRATCH;
  const View in[] = {FOUR_VIEWS_OF};
  sum_columns(GROUP, VIEW_OF(first), VIEW_OF(second), functor, second_functor, in, VIEW_OF(valid),
              length, span, accumulate, scratch);
}

KERNEL row_argmax(SHAPE, MATRIX(out), MATRIX(in)) {
  EACH_ROW();
  float maximum = -INFINITY;
  FOR_COLUMNS(col) maximum = fmax(maximum, AT(in, row, col));
  maximum = across_lanes(MAXIMUM, maximum, scratch);
  int first = cols - 1;  // Also the answer if NaN hides the maximum.
  FOR_COLUMNS(col) first = AT(in, row, col) == maximum && col < first ? col : first;
  const float least = -across_lanes(MAXIMUM, (float)-first, scratch);
  if (IS_ROW_LEADER) AT(out, row, 0) = least;
}
