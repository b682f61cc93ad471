// Kernels that sample from a Gaussian. Their threads cover the means.

KERNEL gaussian_sample(SHAPE, MATRIX(out), MATRIX(x), MATRIX(uniform)) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_COLUMNS(col) {
    const float mean = AT(x, row, col);
    const float v = AT(x, row, cols + col);
    float z = mean;
    if (PRESENT(uniform)) {
      z += exp(0.5f * v) * sqrt(-2.0f * log(AT(uniform, row, col))) *
           cos(6.28318531f * AT(uniform, row, cols + col));
    }
    AT(out, row, col) = z;
    sum += 1.0f + v - mean * mean - exp(v);
  }
  sum = across_lanes(SUM, sum, scratch);
  if (IS_ROW_LEADER) AT(out, row, cols) = 0.5f * sum;
}

KERNEL gaussian_sample_backward(SHAPE, MATRIX(out), MATRIX(x), MATRIX(y), MATRIX(y_deriv)) {
  EACH_ELEMENT();
  const float mean = AT(x, row, col);
  const float g = AT(y_deriv, row, col);
  const float weight = AT(y_deriv, row, cols);
  AT(out, row, col) = g - weight * mean;
  AT(out, row, cols + col) =
      0.5f * (g * (AT(y, row, col) - mean) + weight * (1.0f - exp(AT(x, row, cols + col))));
}
