// The kernels of operations/recurrent.h. Those of the cells have a thread per row and cell.

#define BLOCK(m, row, block) AT(m, row, (block)*cols + col)

FUNCTION float sigmoid_of(float x) { return 1.0f / (1.0f + exp(-x)); }

#define LSTM_INPUT MATRIX(x), MATRIX(w), int has_dropout
#define LSTM_DERIV MATRIX(y_deriv), MATRIX(slopes), MATRIX(count), MATRIX(settings)
#define PASSED(m) m, m##_offset, m##_stride
#define PASSED_LSTM_INPUT PASSED(x), PASSED(w), has_dropout
#define PASSED_LSTM_DERIV PASSED(y_deriv), PASSED(slopes), PASSED(count), PASSED(settings)

// The five functions of an LSTM.
enum { GATE_I, GATE_F, TANH_A, GATE_O, TANH_C, LSTM_FUNCTIONS };

typedef struct {
  float k_i, k_f, k_o, c_prev, c;
  float y[LSTM_FUNCTIONS];
  // From lstm_derive().
  float slope[LSTM_FUNCTIONS];
  float repaired[LSTM_FUNCTIONS];
  float x_deriv[5];
} LstmCell;

FUNCTION void lstm_evaluate(LstmCell* cell, int row, int col, int cols, LSTM_INPUT) {
  cell->k_i = has_dropout ? AT(x, row, 5 * cols) : 1.0f;
  cell->k_f = has_dropout ? AT(x, row, 5 * cols + 1) : 1.0f;
  cell->k_o = has_dropout ? AT(x, row, 5 * cols + 2) : 1.0f;
  cell->c_prev = BLOCK(x, row, 4);
  float* y = cell->y;
  y[GATE_I] = sigmoid_of(BLOCK(x, row, 0) + AT(w, 0, col) * cell->c_prev);
  y[GATE_F] = sigmoid_of(BLOCK(x, row, 1) + AT(w, 1, col) * cell->c_prev);
  y[TANH_A] = tanh_of(BLOCK(x, row, 2));
  cell->c = cell->k_f * y[GATE_F] * cell->c_prev + cell->k_i * y[GATE_I] * y[TANH_A];
  y[GATE_O] = sigmoid_of(BLOCK(x, row, 3) + AT(w, 2, col) * cell->c);
  y[TANH_C] = tanh_of(cell->c);
}

FUNCTION void lstm_derive(LstmCell* cell, int row, int col, int cols, LSTM_INPUT, LSTM_DERIV) {
  lstm_evaluate(cell, row, col, cols, PASSED_LSTM_INPUT);
  const float* y = cell->y;
  float* slope = cell->slope;
  float push[LSTM_FUNCTIONS];
  for (int k = 0; k < LSTM_FUNCTIONS; ++k) {
    const int is_tanh = k == TANH_A || k == TANH_C;
    slope[k] = slope_at(is_tanh ? TANH : SIGMOID, y[k]);
    const float limit = AT(settings, 0, k) * (AT(count, 0, 0) + 1.0f);
    cell->repaired[k] = BLOCK(slopes, 0, k) < limit ? 1.0f : 0.0f;
    push[k] = cell->repaired[k] * AT(settings, 0, LSTM_FUNCTIONS + k) *
              (is_tanh ? -y[k] : 1.0f - 2.0f * y[k]);
  }
  float* dx = cell->x_deriv;
  const float dm = cell->k_o * BLOCK(y_deriv, row, 1);
  dx[GATE_O] = dm * y[TANH_C] * slope[GATE_O] + push[GATE_O];
  const float dc = dm * y[GATE_O] * slope[TANH_C] + push[TANH_C] + AT(w, 2, col) * dx[GATE_O] +
                   BLOCK(y_deriv, row, 0);
  dx[GATE_I] = cell->k_i * dc * y[TANH_A] * slope[GATE_I] + push[GATE_I];
  dx[GATE_F] = cell->k_f * dc * cell->c_prev * slope[GATE_F] + push[GATE_F];
  dx[TANH_A] = cell->k_i * dc * y[GATE_I] * slope[TANH_A] + push[TANH_A];
  dx[4] = cell->k_f * dc * y[GATE_F] + AT(w, 0, col) * dx[GATE_I] + AT(w, 1, col) * dx[GATE_F];
}

KERNEL lstm(SHAPE, MATRIX(out), LSTM_INPUT) {
  EACH_ELEMENT();
  LstmCell cell;
  lstm_evaluate(&cell, row, col, cols, PASSED_LSTM_INPUT);
  BLOCK(out, row, 0) = cell.c;
  BLOCK(out, row, 1) = cell.k_o * cell.y[GATE_O] * cell.y[TANH_C];
}

KERNEL lstm_backward(SHAPE, MATRIX(out), LSTM_INPUT, LSTM_DERIV) {
  EACH_ELEMENT();
  LstmCell cell;
  lstm_derive(&cell, row, col, cols, PASSED_LSTM_INPUT, PASSED_LSTM_DERIV);
  for (int block = 0; block < 5; ++block) BLOCK(out, row, block) = cell.x_deriv[block];
  for (int k = col; has_dropout && k < 3; k += cols) AT(out, row, 5 * cols + k) = 0.0f;
}

KERNEL lstm_sums(SHAPE, MATRIX(out), LSTM_INPUT, LSTM_DERIV, MATRIX(valid), int in_rows) {
  EACH_ELEMENT();
  float sums[3 + 3 * LSTM_FUNCTIONS] = {0.0f};
  for (int r = row; r < in_rows; r += rows) {
    if (PRESENT(valid) && AT(valid, r, 0) == 0.0f) continue;
    LstmCell cell;
    lstm_derive(&cell, r, col, cols, PASSED_LSTM_INPUT, PASSED_LSTM_DERIV);
    sums[0] += cell.x_deriv[GATE_I] * cell.c_prev;
    sums[1] += cell.x_deriv[GATE_F] * cell.c_prev;
    sums[2] += cell.x_deriv[GATE_O] * cell.c;
    for (int k = 0; k < LSTM_FUNCTIONS; ++k) {
      sums[3 + k] += cell.y[k];
      sums[3 + LSTM_FUNCTIONS + k] += cell.slope[k];
      sums[3 + 2 * LSTM_FUNCTIONS + k] += cell.repaired[k];
    }
  }
  for (int block = 0; block < 3 + 3 * LSTM_FUNCTIONS; ++block) BLOCK(out, row, block) = sums[block];
}

KERNEL gru(SHAPE, MATRIX(out), MATRIX(zs), MATRIX(a), MATRIX(c_prev)) {
  EACH_ELEMENT();
  const float z = AT(zs, row, col);
  const float h = tanh_of(AT(a, row, col) + BLOCK(out, row, 0));
  BLOCK(out, row, 0) = h;
  BLOCK(out, row, 1) = (1.0f - z) * h + z * AT(c_prev, row, col);
}

KERNEL gru_backward(SHAPE, MATRIX(out), MATRIX(z_deriv), MATRIX(c_prev_deriv), MATRIX(zs),
                    MATRIX(c_prev), MATRIX(hs), MATRIX(y_deriv), MATRIX(repair)) {
  EACH_ELEMENT();
  const float z = AT(zs, row, col);
  const float h = AT(hs, row, col);
  const float dc = BLOCK(y_deriv, row, 1);
  AT(out, row, col) = (BLOCK(y_deriv, row, 0) + (1.0f - z) * dc) * slope_at(TANH, h) -
                      (PRESENT(repair) ? AT(repair, 0, col) * h : 0.0f);
  if (!PRESENT(z_deriv)) return;
  AT(z_deriv, row, col) = dc * (AT(c_prev, row, col) - h);
  AT(c_prev_deriv, row, col) = dc * z;
}

KERNEL clamp_magnitudes(SHAPE, MATRIX(out), MATRIX(in), float least, float most) {
  EACH_ELEMENT();
  const float x = AT(in, row, col);
  const float size = fmin(fmax(fabs(x), least), most);
  AT(out, row, col) = isnan(x) ? x : x < 0.0f ? -size : size;
}

KERNEL clip_rows(SHAPE, MATRIX(out), MATRIX(in), MATRIX(kinds), float scale, float clip_above,
                 float zero_above, int sequences, int first_t, int t_step, int interval,
                 int boundary_width) {
  EACH_ROW();
  float squares = 0.0f;
  FOR_COLUMNS(col) squares += AT(in, row, col) * AT(in, row, col);
  const float norm = fabs(scale) * sqrt(across_lanes(SUM, squares, scratch));
  const int phase = (first_t + row / sequences * t_step - row % sequences) % interval;
  const int on_boundary = (phase < 0 ? phase + interval : phase) < boundary_width;
  const int zeroed = on_boundary && norm > zero_above;
  const float share = zeroed ? 0.0f : norm > clip_above ? clip_above / norm : 1.0f;
  FOR_COLUMNS(col) AT(out, row, col) = share * scale * AT(in, row, col);
  if (!IS_ROW_LEADER) return;
  AT(kinds, row, 0) = norm >= clip_above;
  AT(kinds, row, 1) = zeroed;
  AT(kinds, row, 2) = 1.0f;
  AT(kinds, row, 3) = on_boundary;
}

// A row of threads for each column of `kinds`.
KERNEL count_kinds(SHAPE, MATRIX(clipped), MATRIX(zeroed), MATRIX(seen), MATRIX(on_boundary),
                   MATRIX(kinds), MATRIX(valid)) {
  EACH_ROW();
  float count = 0.0f;
  FOR_COLUMNS(r) count += !PRESENT(valid) || AT(valid, r, 0) != 0.0f ? AT(kinds, r, row) : 0.0f;
  count = across_lanes(SUM, count, scratch);
  if (!IS_ROW_LEADER) return;
  if (row == 0 && PRESENT(clipped)) AT(clipped, 0, 0) += count;
  if (row == 1 && PRESENT(zeroed)) AT(zeroed, 0, 0) += count;
  if (row == 2 && PRESENT(seen)) AT(seen, 0, 0) += count;
  if (row == 3 && PRESENT(on_boundary)) AT(on_boundary, 0, 0) += count;
}

// Of the rows of a D + b R.
FUNCTION float total_length(float a, float b, MATRIX(dots), int width,
                            SHARED_POINTER float* scratch) {
  float total = 0.0f;
  FOR_COLUMNS(r) {
    const float square =
        a * a * AT(dots, r, 0) + 2.0f * a * b * AT(dots, r, 1) + b * b * AT(dots, r, 2);
    total += sqrt(fmax(square, 0.0f));
  }
  return across_lanes(SUM, total, scratch);
}

// One row of threads, for all rows of `dots`.
KERNEL clipping_repair(SHAPE, MATRIX(out), MATRIX(repairs), MATRIX(dots), MATRIX(clipped),
                       MATRIX(seen), float threshold, float scale) {
  EACH_ROW();
  const float proportion = AT(clipped, 0, 0) / AT(seen, 0, 0);
  const float of_d = total_length(1.0f, 0.0f, PASSED(dots), width, scratch);
  const float of_r = total_length(0.0f, 1.0f, PASSED(dots), width, scratch);
  const float push =
      proportion > threshold && of_r != 0.0f ? -scale * proportion * of_d / of_r : 0.0f;
  const float of_e = total_length(1.0f, push, PASSED(dots), width, scratch);
  if (!IS_ROW_LEADER) return;
  const float rescale = of_e != 0.0f ? of_d / of_e : 1.0f;
  AT(out, 0, 0) = rescale;
  AT(out, 0, 1) = rescale * push;
  if (proportion > threshold) AT(repairs, 0, 0) += 1.0f;
}
