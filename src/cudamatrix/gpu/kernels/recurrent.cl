// The kernels of ops/recurrent.h. Those of the cells have a thread per row and cell.

#define BLOCK(m, row, block) AT(m, row, (block)*cols + col)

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
  y[GATE_I] = Sigmoid(BLOCK(x, row, 0) + AT(w, 0, col) * cell->c_prev);
  y[GATE_F] = Sigmoid(BLOCK(x, row, 1) + AT(w, 1, col) * cell->c_prev);
  y[TANH_A] = Tanh(BLOCK(x, row, 2));
  cell->c = cell->k_f * y[GATE_F] * cell->c_prev + cell->k_i * y[GATE_I] * y[TANH_A];
  y[GATE_O] = Sigmoid(BLOCK(x, row, 3) + AT(w, 2, col) * cell->c);
  y[TANH_C] = Tanh(cell->c);
}

FUNCTION void lstm_derive(LstmCell* cell, int row, int col, int cols, LSTM_INPUT, LSTM_DERIV) {
  lstm_evaluate(cell, row, col, cols, PASSED_LSTM_INPUT);
  const float* y = cell->y;
  float* slope = cell->slope;
  float push[LSTM_FUNCTIONS];
  for (int k = 0; k < LSTM_FUNCTIONS; ++k) {
    const int is_tanh = k == TANH_A || k == TANH_C;
    slope[k] = is_tanh ? TanhSlope(y[k]) : SigmoidSlope(y[k]);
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
  const float clip = zeroed ? 0.0f : norm > clip_above ? clip_above / norm : 1.0f;
  FOR_COLUMNS(col) AT(out, row, col) = clip * scale * AT(in, row, col);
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
