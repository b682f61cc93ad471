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

#define ARGUMENTS_1 (a.v[k])
#define ARGUMENTS_2 (a.v[k], b.v[k])
#define ARGUMENTS_3 (a.v[k], b.v[k], c.v[k])
#define ARGUMENTS_4 (a.v[k], b.v[k], c.v[k], d.v[k])
#define ARGUMENTS_5 (a.v[k], b.v[k], c.v[k], d.v[k], e.v[k])
#define ARGUMENTS_6 (a.v[k], b.v[k], c.v[k], d.v[k], e.v[k], f.v[k])
#define ARGUMENTS_7 (a.v[k], b.v[k], c.v[k], d.v[k], e.v[k], f.v[k], g.v[k])
#define CASE(name, arity, parameters, body) \
  case k##name: FOR_QUAD(k) result.v[k] = name ARGUMENTS_##arity; break;

FUNCTION Quad apply(int functor, Quad a, Quad b, Quad c, Quad d, Quad e, Quad f, Quad g) {
  Quad result = a;
  switch (functor) {
#define FUNCTOR CASE
#include "cudamatrix/ops/functors.inc"
  }
  return result;
}

FUNCTION Quad summand(int functor, Quad a, Quad b, Quad c, Quad d) {
  Quad result = a;
  switch (functor) {
#define FUNCTOR(name, arity, parameters, body)
#define SUMMAND CASE
#include "cudamatrix/ops/functors.inc"
  }
  return result;
}

// Each of the three is a function, which tasks.cl calls too, and a kernel.
#define FOUR_VIEWS VIEW(a), VIEW(b), VIEW(c), VIEW(d)
#define FOUR_VIEWS_OF VIEW_OF(a), VIEW_OF(b), VIEW_OF(c), VIEW_OF(d)

// The quads are numbered row after row, so that a narrow matrix leaves no lane idle.
FUNCTION void map_quad(unsigned number, View out, int functor, View a, View b, View c, View d,
                       View e, View f, View g) {
  const unsigned across = (out.cols + 3) / 4;
  if (number / across >= (unsigned)out.rows) return;
  const int row = number / across;
  const int col = number % across * 4;
  const int count = min(4, out.cols - col);
  store(out, row, col, count,
        apply(functor, HERE(a), HERE(b), HERE(c), HERE(d), HERE(e), HERE(f), HERE(g)));
}

KERNEL map(SHAPE, VIEW(out), int functor, FOUR_VIEWS, VIEW(e), VIEW(f), VIEW(g)) {
  map_quad((unsigned)GROUP * THREADS + THREAD, VIEW_OF(out), functor, FOUR_VIEWS_OF, VIEW_OF(e),
           VIEW_OF(f), VIEW_OF(g));
}

FUNCTION void sum_rows(int group, View out, int functor, View a, View b, View c, View d,
                       int accumulate, SHARED_POINTER float* scratch) {
  const int row = group * BAND + ROW_IN_BAND;
  float sum = 0.0f;
  const int width = row < a.rows ? a.cols : 0;
  FOR_QUADS(col, count) {
    const Quad terms = summand(functor, HERE(a), HERE(b), HERE(c), HERE(d));
    FOR_QUAD(k) sum += k < count ? terms.v[k] : 0.0f;
  }
  sum = across_lanes(SUM, sum, scratch);
  if (LANE == 0 && row < a.rows) put(out.data + out.offset + (long)row * out.stride, sum, accumulate);
}

KERNEL row_sums(SHAPE, VIEW(out), int functor, FOUR_VIEWS, int accumulate) {
  SHARED float scratch[THREADS];
  sum_rows(GROUP, VIEW_OF(out), functor, FOUR_VIEWS_OF, accumulate, scratch);
}

// The results have a row for each strip. The second is optional.
FUNCTION void sum_columns(Strip strip, View first, View second, int first_functor,
                          int second_functor, View a, View b, View c, View d, View valid,
                          int accumulate, SHARED_POINTER float* scratch) {
  Quad firsts = quad_of(0.0f);
  Quad seconds = quad_of(0.0f);
  FOR_ROWS(row, strip, a.rows) {
    if (!is_valid(valid, row)) continue;
    const Quad w = LOAD_IN(strip, a, row), x = LOAD_IN(strip, b, row);
    const Quad y = LOAD_IN(strip, c, row), z = LOAD_IN(strip, d, row);
    const Quad first_terms = summand(first_functor, w, x, y, z);
    const Quad second_terms = summand(second_functor, w, x, y, z);
    FOR_QUAD(k) firsts.v[k] += first_terms.v[k];
    FOR_QUAD(k) seconds.v[k] += second_terms.v[k];
  }
  put_strip(first, strip, firsts, accumulate, scratch);
  put_strip(second, strip, seconds, accumulate, scratch);
}

KERNEL column_sums(SHAPE, VIEW(first), VIEW(second), int first_functor, int second_functor,
                   FOUR_VIEWS, VIEW(valid), int span, int accumulate) {
  SHARED float scratch[THREADS];
  sum_columns(strip_of(GROUP, cols, span, first_rows), VIEW_OF(first), VIEW_OF(second),
              first_functor, second_functor, FOUR_VIEWS_OF, VIEW_OF(valid), accumulate, scratch);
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
