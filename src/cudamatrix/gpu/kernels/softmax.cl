// Kernels of the softmax. They pass NaN on, so that a diverged model shows.

KERNEL softmax(SHAPE, MATRIX(out), MATRIX(in), int take_log) {
  EACH_ROW();
  float maximum = -INFINITY;
  FOR_COLUMNS(col) maximum = fmax(maximum, AT(in, row, col));
  maximum = across_lanes(MAXIMUM, maximum, scratch);
  float sum = 0.0f;
  FOR_COLUMNS(col) sum += exp(AT(in, row, col) - maximum);
  sum = across_lanes(SUM, sum, scratch);
  const float log_sum = log(sum);
  FOR_COLUMNS(col) {
    const float shifted = AT(in, row, col) - maximum;
    const float y = take_log ? shifted - log_sum : exp(shifted) / sum;
    AT(out, row, col) = !take_log && y < 1e-20f ? 1e-20f : y;
  }
}

KERNEL softmax_backward(SHAPE, MATRIX(out), MATRIX(ys), MATRIX(y_deriv), int take_log) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_COLUMNS(col) sum += AT(y_deriv, row, col) * (take_log ? 1.0f : AT(ys, row, col));
  sum = across_lanes(SUM, sum, scratch);
  FOR_COLUMNS(col) {
    const float y = AT(ys, row, col);
    const float g = AT(y_deriv, row, col);
    AT(out, row, col) = take_log ? g - exp(y) * sum : y * (g - sum);
  }
}
