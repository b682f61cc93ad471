// Kernels with a sparse operand.

KERNEL sparse_gemm(SHAPE, MATRIX(out), SPARSE(left), MATRIX(right), int accumulate) {
  EACH_ELEMENT();
  float sum = 0.0f;
  FOR_ELEMENTS(i, left, row) sum += VALUE_OF(left, i) * AT(right, COLUMN_OF(left, i), col);
  put(&AT(out, row, col), sum, accumulate);
}

// For one column. A row of threads shares a row's elements, of which there may be thousands.
KERNEL sparse_gemv(SHAPE, MATRIX(out), SPARSE(left), MATRIX(right), int accumulate) {
  SHARED float scratch[THREADS];
  const int row = GROUP * BAND + ROW_IN_BAND;
  const int end = row < rows ? left_starts[row + 1] : 0;
  float sum = 0.0f;
  PRAGMA(unroll 4)
  for (int i = (row < rows ? left_starts[row] : 0) + LANE; i < end; i += LANES)
    sum += VALUE_OF(left, i) * AT(right, COLUMN_OF(left, i), 0);
  sum = across_lanes(SUM, sum, scratch);
  if (IS_ROW_LEADER) put(&AT(out, row, 0), sum, accumulate);
}

// These two have one column of threads.

KERNEL place_elements(SHAPE, MATRIX(out), SPARSE(in)) {
  EACH_ELEMENT();
  FOR_ELEMENTS(i, in, row) AT(out, row, COLUMN_OF(in, i)) = VALUE_OF(in, i);
}

KERNEL sparse_row_dots(SHAPE, MATRIX(out), SPARSE(left), MATRIX(right)) {
  EACH_ELEMENT();
  float sum = 0.0f;
  FOR_ELEMENTS(i, left, row) sum += VALUE_OF(left, i) * AT(right, row, COLUMN_OF(left, i));
  AT(out, row, 0) = sum;
}
