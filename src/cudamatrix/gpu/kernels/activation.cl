// Kernels of the nonlinearities. All of them pass NaN on, so that a diverged model shows.

// As in `enum class Activation`.
#define RELU 0
#define SIGMOID 1
#define TANH 2

// Some drivers never quite reach 1, which would leave a saturated unit a slope.
FUNCTION float tanh_of(float x) { return fabs(x) > 10.0f ? copysign(1.0f, x) : tanh(x); }

FUNCTION float slope_at(int function, float y) {
  if (function == RELU) return y > 0.0f ? 1.0f : 0.0f;
  return function == SIGMOID ? y * (1.0f - y) : 1.0f - y * y;
}

KERNEL activate(SHAPE, MATRIX(out), MATRIX(in), int function) {
  EACH_ELEMENT();
  const float x = AT(in, row, col);
  if (function == RELU) {
    AT(out, row, col) = x < 0.0f ? 0.0f : x;
  } else if (function == SIGMOID) {
    const float decay = exp(-fabs(x));  // Cannot overflow.
    AT(out, row, col) = (x < 0.0f ? decay : 1.0f) / (1.0f + decay);
  } else {
    AT(out, row, col) = tanh_of(x);
  }
}

KERNEL activate_backward(SHAPE, MATRIX(out), MATRIX(ys), MATRIX(y_deriv), MATRIX(repair),
                         int function) {
  EACH_ELEMENT();
  const float y = AT(ys, row, col);
  const float push = function == RELU ? 1.0f : function == SIGMOID ? 1.0f - 2.0f * y : -y;
  AT(out, row, col) = AT(y_deriv, row, col) * slope_at(function, y) +
                      (PRESENT(repair) ? AT(repair, 0, col) * push : 0.0f);
}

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

// One row, as wide as a block.
KERNEL self_repair(SHAPE, MATRIX(out), MATRIX(repaired), MATRIX(slopes), MATRIX(counts), int blocks,
                   float lower, float upper, float scale) {
  EACH_ROW();
  const float count = AT(counts, 0, 0) * blocks;
  float pushed = 0.0f;
  FOR_COLUMNS(col) {
    float sum = 0.0f;
    for (int block = 0; block < blocks; ++block) sum += AT(slopes, 0, block * cols + col);
    const int push = count == 0.0f ? 0 : (sum <= lower * count) - (sum > upper * count);
    for (int block = 0; block < blocks; ++block) AT(out, 0, block * cols + col) = scale * push;
    pushed += push != 0;
  }
  pushed = across_lanes(SUM, pushed, scratch);
  if (IS_ROW_LEADER) AT(repaired, 0, 0) += pushed;
}
