// The kernels of ops/columns.h and ops/convolution.h.

// As in `enum class Pooling`.
#define POOL_SUM 0
#define POOL_NORM 1

#define FOR_LIST(i, col) for (int i = (int)AT(starts, 0, col); i < (int)AT(starts, 0, col + 1); ++i)

KERNEL pool_columns(SHAPE, MATRIX(out), MATRIX(in), MATRIX(starts), MATRIX(columns), int pooling,
                    float first, float scale) {
  EACH_ELEMENT();
  float value = first;
  FOR_LIST(i, col) {
    const float x = AT(in, row, (int)AT(columns, 0, i));
    if (pooling == POOL_SUM || pooling == POOL_NORM) {
      value += pooling == POOL_SUM ? x : x * x;
    } else if (x > value || isnan(x)) {
      value = x;
    }
  }
  AT(out, row, col) = scale * (pooling == POOL_NORM ? sqrt(value) : value);
}

KERNEL pool_columns_backward(SHAPE, MATRIX(out), MATRIX(xs), MATRIX(ys), MATRIX(y_deriv),
                             MATRIX(starts), MATRIX(columns), int pooling) {
  EACH_ELEMENT();
  const float x = AT(xs, row, col);
  float sum = 0.0f;
  FOR_LIST(i, col) {
    const int reader = (int)AT(columns, 0, i);
    const float y = AT(ys, row, reader);
    const float slope = pooling == POOL_NORM ? (y == 0.0f ? 0.0f : x / y) : (x == y ? 1.0f : 0.0f);
    sum += AT(y_deriv, row, reader) * slope;
  }
  AT(out, row, col) = sum;
}

// Of op::ConvolutionShape with evenly spaced offsets. A row of `out` gets all that one of the
// `heights` of the result reads of a row of x. A thread has `width` columns, up to a quad.
KERNEL unfold_heights(SHAPE, VIEW(out), VIEW(x), int width, int heights, int filters, int step,
                      int first_offset, int spacing) {
  const unsigned number = (unsigned)GROUP * THREADS + THREAD, across = cols / width;
  const int row = number / across, col = number % across * width;
  if (row >= rows) return;
  const int height = row % heights * step + first_offset + col / filters * spacing;
  const int source = height * filters + col % filters;
  const int is_within = height >= 0 && source < x_cols;
  store(VIEW_OF(out), row, col, width,
        is_within ? load(VIEW_OF(x), row / heights, source, width) : quad_of(0.0f));
}
