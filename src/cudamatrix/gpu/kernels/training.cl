// Kernels that take the small decisions of a training step. All but the first are one row of threads.

KERNEL scale_by(SHAPE, MATRIX(out), MATRIX(in), MATRIX(factors), float scale, int accumulate) {
  EACH_ELEMENT();
  const float factor = AT(factors, 0, 0);
  put(&AT(out, row, col), factor == 0.0f ? 0.0f : scale * factor * AT(in, row, col), accumulate);
}

FUNCTION float clip_scale(float length, float limit, GLOBAL float* times_clipped) {
  if (limit == 0.0f || length <= limit) return 1.0f;
  *times_clipped += 1.0f;
  return limit / length;
}

KERNEL max_change_scales(SHAPE, MATRIX(out), MATRIX(times_clipped), MATRIX(squares), MATRIX(rates),
                    MATRIX(limits), float scale, float limit, float limit_scale) {
  EACH_ROW();
  float total = 0.0f;
  FOR_COLUMNS(col) {
    const float whole = fabs(scale * AT(rates, 0, col)) * sqrt(AT(squares, 0, col));
    const float share =
        clip_scale(whole, limit_scale * AT(limits, 0, col), &AT(times_clipped, 0, col));
    AT(out, 0, col) = share;
    total += (share * whole) * (share * whole);
  }
  total = across_lanes(SUM, total, scratch);
  const int is_finite = total < INFINITY;
  float common = 0.0f;
  if (IS_ROW_LEADER) {
    if (is_finite) common = clip_scale(sqrt(total), limit_scale * limit, &AT(times_clipped, 0, cols));
    AT(out, 0, cols) = is_finite ? 1.0f : 0.0f;
  }
  common = across_lanes(SUM, common, scratch);  // Hands the leader's value round.
  FOR_COLUMNS(col) AT(out, 0, col) = is_finite ? common * AT(out, 0, col) : 0.0f;
}

KERNEL restore_norm(SHAPE, MATRIX(out), MATRIX(squares), MATRIX(moments), MATRIX(weights),
                    int height) {
  EACH_ROW();
  float sum = 0.0f;
  FOR_COLUMNS(col) {
    for (int r = 0; r < height; ++r) sum += AT(moments, r, col) * AT(weights, r, col);
  }
  const float remaining = fmax(AT(squares, 0, 1), 0.0f) + across_lanes(SUM, sum, scratch);
  if (IS_ROW_LEADER && remaining > 0.0f) AT(out, 0, 0) *= sqrt(AT(squares, 0, 0) / remaining);
}

KERNEL semi_orthogonal_scale(SHAPE, MATRIX(out), MATRIX(gram)) {
  EACH_ROW();
  float trace = 0.0f;
  float squares = 0.0f;
  FOR_COLUMNS(col) {
    float beside = 0.0f;  // Apart from the diagonal, which would swamp these.
    for (int r = 0; r < cols; ++r) beside += r == col ? 0.0f : AT(gram, r, col) * AT(gram, r, col);
    squares += beside + AT(gram, col, col) * AT(gram, col, col);
    trace += AT(gram, col, col);
  }
  trace = across_lanes(SUM, trace, scratch);
  squares = across_lanes(SUM, squares, scratch);
  if (!IS_ROW_LEADER) return;
  const float square = squares / trace;
  const float spread = cols * square / trace;
  const float speed = spread > 1.1f ? 0.25f : spread > 1.02f ? 0.5f : 1.0f;
  AT(out, 0, 0) = trace < 1e-15f ? 0.0f : square;
  AT(out, 0, 1) = trace < 1e-15f ? 0.0f : speed / square;
}
