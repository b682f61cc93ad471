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

#define ARGUMENTS_1 (a)
#define ARGUMENTS_2 (a, b)
#define ARGUMENTS_3 (a, b, c)
#define ARGUMENTS_4 (a, b, c, d)
#define ARGUMENTS_5 (a, b, c, d, e)
#define ARGUMENTS_6 (a, b, c, d, e, f)
#define ARGUMENTS_7 (a, b, c, d, e, f, g)
#define CASE(name, arity, parameters, body) case k##name: return name ARGUMENTS_##arity;

FUNCTION float apply(int functor, float a, float b, float c, float d, float e, float f, float g) {
  switch (functor) {
#define FUNCTOR CASE
#include "cudamatrix/ops/functors.inc"
  }
  return 0.0f;
}

FUNCTION float summand(int functor, float a, float b, float c, float d) {
  switch (functor) {
#define FUNCTOR(name, arity, parameters, body)
#define SUMMAND CASE
#include "cudamatrix/ops/functors.inc"
  }
  return 0.0f;
}

// A matrix that repeats, or else a constant, whose bits are in the offset.
#define OPERAND(m) MATRIX(m), int m##_rows, int m##_cols
#define WRAPPED(i, size) ((i) < (size) ? (i) : (i) % (size))
#define LOAD(m, row, col) \
  (PRESENT(m) ? AT(m, WRAPPED(row, m##_rows), WRAPPED(col, m##_cols)) : AS_FLOAT((int)m##_offset))
#define FOUR_OPERANDS OPERAND(a), OPERAND(b), OPERAND(c), OPERAND(d)

KERNEL map(SHAPE, MATRIX(out), int functor, FOUR_OPERANDS, OPERAND(e), OPERAND(f), OPERAND(g)) {
  EACH_ELEMENT();
  AT(out, row, col) =
      apply(functor, LOAD(a, row, col), LOAD(b, row, col), LOAD(c, row, col), LOAD(d, row, col),
            LOAD(e, row, col), LOAD(f, row, col), LOAD(g, row, col));
}

KERNEL row_sums(SHAPE, MATRIX(out), int functor, FOUR_OPERANDS, int accumulate) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_COLUMNS(col) {
    sum += summand(functor, LOAD(a, row, col), LOAD(b, row, col), LOAD(c, row, col),
                   LOAD(d, row, col));
  }
  sum = across_lanes(SUM, sum, scratch);
  if (IS_ROW_LEADER) put(&AT(out, row, 0), sum, accumulate);
}

// Columns are summed in two steps, so that a tall matrix keeps the whole device busy. First each
// thread sums one column of a strip of rows.
KERNEL sum_strips(SHAPE, MATRIX(firsts), MATRIX(seconds), int first_functor, int second_functor,
                  FOUR_OPERANDS, MATRIX(valid)) {
  EACH_ELEMENT();
  float first = 0.0f;
  float second = 0.0f;
  for (long next = row; next < a_rows; next += rows) {
    const int r = (int)next;
    if (PRESENT(valid) && AT(valid, r, 0) == 0.0f) continue;
    const float x[4] = {LOAD(a, r, col), LOAD(b, r, col), LOAD(c, r, col), LOAD(d, r, col)};
    first += summand(first_functor, x[0], x[1], x[2], x[3]);
    second += summand(second_functor, x[0], x[1], x[2], x[3]);
  }
  AT(firsts, row, col) = first;
  AT(seconds, row, col) = second;
}

// Then a row of threads for each of the two results adds up its strips.
KERNEL add_strips(SHAPE, MATRIX(first), MATRIX(second), MATRIX(strips), int count, int accumulate) {
  EACH_ELEMENT();
  float sum = 0.0f;
  for (int strip = 0; strip < count; ++strip) sum += AT(strips, row * count + strip, col);
  put(row == 0 ? &AT(first, 0, col) : &AT(second, 0, col), sum, accumulate);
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
