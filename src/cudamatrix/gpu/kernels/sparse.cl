// Kernels with a sparse operand.

KERNEL sparse_gemm(SHAPE, MATRIX(out), SPARSE(left), MATRIX(right), int accumulate) {
  EACH_ELEMENT();
  float sum = 0.0f;
  FOR_ELEMENTS(i, left, row) sum += VALUE_OF(left, i) * AT(right, COLUMN_OF(left, i), col);
  put(&AT(out, row, col), sum, accumulate);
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
