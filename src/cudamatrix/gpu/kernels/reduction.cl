// Kernels that reduce rows or columns.

KERNEL row_dots(SHAPE, MATRIX(out), MATRIX(left), MATRIX(right), int accumulate) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_COLUMNS(col) sum += AT(left, row, col) * AT(right, row, col);
  sum = across_lanes(SUM, sum, scratch);
  if (IS_ROW_LEADER) put(&AT(out, row, 0), sum, accumulate);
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

// Columns are summed in two steps, so that a tall matrix keeps the whole device busy. First each
// thread sums one column of a strip of rows, into two partial sums of the kind `terms`.

// As in `enum class ColumnTerms`.
#define VALUES_AND_SQUARES 0
#define VALUES_AND_SLOPES 1  // `extra` is the optional column of valid rows.
#define DERIVS_AND_DOTS 2    // Of `extra` times its factor, and of that times x - mean.

KERNEL sum_strips(SHAPE, MATRIX(firsts), MATRIX(seconds), MATRIX(in), MATRIX(extra), MATRIX(mean),
                  DROPOUT_MASK, int in_rows, int terms, int function) {
  EACH_ELEMENT();
  float first = 0.0f;
  float second = 0.0f;
  for (long r = row; r < in_rows; r += rows) {
    const float x = AT(in, r, col);
    if (terms == VALUES_AND_SQUARES) {
      first += x;
      second += x * x;
    } else if (terms == DERIVS_AND_DOTS) {
      const float deriv = AT(extra, r, col) * DROPOUT(r, col);
      first += deriv;
      second += deriv * (x - AT(mean, 0, col));
    } else if (!PRESENT(extra) || AT(extra, r, 0) != 0.0f) {
      first += x;
      second += slope_at(function, x);
    }
  }
  AT(firsts, row, col) = first;
  AT(seconds, row, col) = second;
}

// Then a row of threads adds up the strips.
KERNEL add_strips(SHAPE, MATRIX(out), MATRIX(strips), int strip_count, int accumulate) {
  EACH_ELEMENT();
  float sum = 0.0f;
  for (int strip = 0; strip < strip_count; ++strip) sum += AT(strips, strip, col);
  put(&AT(out, 0, col), sum, accumulate);
}
