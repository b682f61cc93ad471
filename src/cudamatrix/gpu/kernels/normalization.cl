// Kernels that normalise rows (Normalize) and columns (BatchNorm).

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

// The rows of a batch-norm memo, each spread over all blocks. FIRST and SECOND arrive as sums over
// the rows.
#define MEAN 0
#define SCALE 1
#define FIRST 2
#define SECOND 3

// One row, as wide as a block.
KERNEL batch_norm_moments(SHAPE, MATRIX(memo), MATRIX(sums), MATRIX(squares), int blocks,
                          float count, float epsilon, float target_rms) {
  EACH_ELEMENT();
  float sum = 0.0f;
  float sum_of_squares = 0.0f;
  for (int c = col; c < blocks * cols; c += cols) {
    sum += AT(memo, FIRST, c);
    sum_of_squares += AT(memo, SECOND, c);
  }
  const float mean = sum / count;
  const float variance = fmax(sum_of_squares / count - mean * mean, 0.0f);
  for (int c = col; c < blocks * cols; c += cols) {
    AT(memo, MEAN, c) = mean;
    AT(memo, SCALE, c) = target_rms / sqrt(variance + epsilon);
  }
  if (!PRESENT(sums)) return;
  AT(sums, 0, col) += sum;
  AT(squares, 0, col) += sum_of_squares;
}

KERNEL batch_norm(SHAPE, MATRIX(out), MATRIX(in), MATRIX(mean), MATRIX(scale), DROPOUT_MASK,
                   MATRIX(bypass), float bypass_scale, MATRIX(valid)) {
  EACH_ELEMENT();
  float y = (AT(in, row, col) - AT(mean, 0, col)) * AT(scale, 0, col) * DROPOUT(row, col);
  if (PRESENT(valid) && AT(valid, row, 0) == 0.0f) y = 0.0f;
  AT(out, row, col) = PRESENT(bypass) ? y + bypass_scale * AT(bypass, row, col) : y;
}

// One row, as wide as a block.
KERNEL batch_norm_deriv_moments(SHAPE, MATRIX(memo), int blocks, float count, float target_rms) {
  EACH_ELEMENT();
  float sum = 0.0f;
  float overlap = 0.0f;
  for (int c = col; c < blocks * cols; c += cols) {
    sum += AT(memo, FIRST, c);
    overlap += AT(memo, SECOND, c);
  }
  const float ratio = AT(memo, SCALE, col) / target_rms;
  for (int c = col; c < blocks * cols; c += cols) {
    AT(memo, FIRST, c) = sum / count;
    AT(memo, SECOND, c) = overlap / count * ratio * ratio;
  }
}

KERNEL batch_norm_backward(SHAPE, MATRIX(out), MATRIX(xs), MATRIX(y_deriv), MATRIX(memo), DROPOUT_MASK,
                           MATRIX(valid), int applies_relu, MATRIX(repair)) {
  EACH_ELEMENT();
  const float x = AT(xs, row, col);
  const float correction = AT(memo, FIRST, col) + (x - AT(memo, MEAN, col)) * AT(memo, SECOND, col);
  float deriv = AT(memo, SCALE, col) * (AT(y_deriv, row, col) * DROPOUT(row, col) - correction);
  if (PRESENT(valid) && AT(valid, row, 0) == 0.0f) deriv = 0.0f;
  if (applies_relu) {
    deriv = ReluBackward(x, deriv, PRESENT(repair) ? AT(repair, 0, col) : 0.0f);
  }
  AT(out, row, col) = deriv;
}
