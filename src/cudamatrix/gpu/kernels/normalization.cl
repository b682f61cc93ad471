// Kernels that normalise rows.

#define MEAN_SQUARE_FLOOR 0x1p-66f

// In these two, each block is a row of threads. `y_width` counts the log that may follow a block.

KERNEL normalize_blocks(SHAPE, MATRIX(out), MATRIX(in), int blocks, int y_width, float target_rms) {
  EACH_ROW();
  const int r = row / blocks;
  const int x_start = row % blocks * cols;
  const int y_start = row % blocks * y_width;
  float squares = 0.0f;
  FOR_COLUMNS(col) squares += AT(in, r, x_start + col) * AT(in, r, x_start + col);
  const float ratio = across_lanes(SUM, squares, scratch) / (cols * target_rms * target_rms);
  const float excess = sqrt(ratio < MEAN_SQUARE_FLOOR ? MEAN_SQUARE_FLOOR : ratio);
  FOR_COLUMNS(col) AT(out, r, y_start + col) = AT(in, r, x_start + col) / excess;
  if (IS_ROW_LEADER && y_width > cols) AT(out, r, y_start + cols) = log(target_rms * excess);
}

KERNEL normalize_backward(SHAPE, MATRIX(out), MATRIX(xs), MATRIX(y_deriv), int blocks, int y_width,
                          float target_rms) {
  EACH_ROW();
  const int r = row / blocks;
  const int x_start = row % blocks * cols;
  const int y_start = row % blocks * y_width;
  float squares = 0.0f;
  float overlap = 0.0f;
  FOR_COLUMNS(col) {
    const float x = AT(xs, r, x_start + col);
    squares += x * x;
    overlap += x * AT(y_deriv, r, y_start + col);
  }
  squares = across_lanes(SUM, squares, scratch);
  overlap = across_lanes(SUM, overlap, scratch);
  const float ratio = squares / (cols * target_rms * target_rms);
  const float scale = 1.0f / sqrt(ratio <= MEAN_SQUARE_FLOOR ? MEAN_SQUARE_FLOOR : ratio);
  float along_x = ratio <= MEAN_SQUARE_FLOOR ? 0.0f : -scale * overlap / squares;
  if (row < rows && y_width > cols) {
    along_x += AT(y_deriv, r, y_start + cols) / fmax(squares, cols * MEAN_SQUARE_FLOOR);
  }
  FOR_COLUMNS(col) {
    AT(out, r, x_start + col) =
        scale * AT(y_deriv, r, y_start + col) + along_x * AT(xs, r, x_start + col);
  }
}

// Declares the row's `mean`, and `scale`, which is 1 / sqrt(variance + epsilon).
#define ROW_MOMENTS(x)                                                  \
  float sum = 0.0f;                                                     \
  FOR_COLUMNS(col) sum += AT(x, row, col);                              \
  const float mean = across_lanes(SUM, sum, scratch) / cols;            \
  float squares = 0.0f;                                                 \
  FOR_COLUMNS(col) squares += SquaredDifference(AT(x, row, col), mean); \
  const float scale = 1.0f / sqrt(across_lanes(SUM, squares, scratch) / cols + epsilon)

KERNEL layer_norm(SHAPE, MATRIX(out), MATRIX(in), MATRIX(scales), MATRIX(offsets), float epsilon) {
  EACH_ROW();
  ROW_MOMENTS(in);
  FOR_COLUMNS(col) {
    const float y = (AT(in, row, col) - mean) * scale;
    AT(out, row, col) = PRESENT(scales) ? y * AT(scales, 0, col) + AT(offsets, 0, col) : y;
  }
}

KERNEL layer_norm_backward(SHAPE, MATRIX(out), MATRIX(xs), MATRIX(y_deriv), MATRIX(scales),
                           float epsilon) {
  EACH_ROW();
  ROW_MOMENTS(xs);
  float total = 0.0f;
  float covariance = 0.0f;
  FOR_COLUMNS(col) {
    const float g = AT(y_deriv, row, col) * AT(scales, 0, col);
    total += g;
    covariance += g * (AT(xs, row, col) - mean);
  }
  const float dy_mean = across_lanes(SUM, total, scratch) / cols;
  const float slope = across_lanes(SUM, covariance, scratch) / cols * scale * scale;
  FOR_COLUMNS(col) {
    AT(out, row, col) = BatchNormBackward(AT(y_deriv, row, col), AT(scales, 0, col),
                                          AT(xs, row, col), mean, scale, dy_mean, slope);
  }
}
