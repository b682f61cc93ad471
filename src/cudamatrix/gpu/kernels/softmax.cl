// Kernels of the softmax. They pass NaN on, so that a diverged model shows.

KERNEL softmax(SHAPE, VIEW(out), VIEW(in), int take_log) {
  EACH_ROW();
  float maximum = -INFINITY;
  FOR_QUADS(col, count) {
    const Quad x = HERE(VIEW_OF(in));
    FOR_QUAD(k) maximum = k < count ? fmax(maximum, x.v[k]) : maximum;
  }
  maximum = across_lanes(MAXIMUM, maximum, scratch);
  float sum = 0.0f;
  FOR_QUADS(col, count) {
    const Quad x = HERE(VIEW_OF(in));
    FOR_QUAD(k) sum += k < count ? exp(x.v[k] - maximum) : 0.0f;
  }
  sum = across_lanes(SUM, sum, scratch);
  const float log_sum = log(sum);
  FOR_QUADS(col, count) {
    Quad y = HERE(VIEW_OF(in));
    FOR_QUAD(k) {
      const float shifted = y.v[k] - maximum;
      y.v[k] = take_log ? shifted - log_sum : AtLeast(exp(shifted) / sum, 1e-20f);
    }
    store(VIEW_OF(out), row, col, count, y);
  }
}

KERNEL softmax_backward(SHAPE, VIEW(out), VIEW(ys), VIEW(y_deriv), int take_log) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_QUADS(col, count) {
    const Quad g = HERE(VIEW_OF(y_deriv)), weight = take_log ? quad_of(1.0f) : HERE(VIEW_OF(ys));
    FOR_QUAD(k) sum += k < count ? g.v[k] * weight.v[k] : 0.0f;
  }
  sum = across_lanes(SUM, sum, scratch);
  FOR_QUADS(col, count) {
    const Quad y = HERE(VIEW_OF(ys));
    Quad g = HERE(VIEW_OF(y_deriv));
    FOR_QUAD(k) g.v[k] = take_log ? g.v[k] - exp(y.v[k]) * sum : y.v[k] * (g.v[k] - sum);
    store(VIEW_OF(out), row, col, count, g);
  }
}
