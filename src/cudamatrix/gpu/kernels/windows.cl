// Kernels of statistics, pooling and attention.

KERNEL sum_window(SHAPE, MATRIX(out), MATRIX(in), SPARSE(window), float scale, MATRIX(squares),
                  MATRIX(counts), int place) {
  EACH_ELEMENT();
  float sum = 0.0f;
  float square = 0.0f;
  FOR_ELEMENTS(i, window, row) {
    if (place >= 0 && VALUE_OF(window, i) != place) continue;
    const float x = AT(in, COLUMN_OF(window, i), col);
    sum += x;
    square += x * x;
  }
  AT(out, row, col) = scale * sum;
  if (PRESENT(squares)) AT(squares, row, col) = square;
  if (PRESENT(counts) && col == 0) AT(counts, row, 0) = window_starts[row + 1] - window_starts[row];
}

// As in op::FramePooling::Mode. The memo is the count for an average, the result for a norm, and
// otherwise the row that was chosen.
#define FRAMES_MAX 0
#define FRAMES_AVERAGE 1
#define FRAMES_SUM 2
#define FRAMES_PNORM 3
#define FRAMES_FIRST 4

KERNEL pool_frames(SHAPE, MATRIX(out), MATRIX(memo), MATRIX(x), SPARSE(window), int mode, float p) {
  EACH_ELEMENT();
  float y = 0.0f;
  float note = 0.0f;
  FOR_ELEMENTS(i, window, row) {
    const float value = AT(x, COLUMN_OF(window, i), col);
    if (mode == FRAMES_AVERAGE || mode == FRAMES_SUM) {
      y += value;
      note += 1.0f;
    } else if (mode == FRAMES_PNORM) {
      y = fmax(y, fabs(value));
    } else if (i == window_starts[row] ||
               (mode == FRAMES_MAX ? value > y || isnan(value) : mode != FRAMES_FIRST)) {
      y = value;
      note = COLUMN_OF(window, i);
    }
  }
  if (mode == FRAMES_AVERAGE) y /= fmax(note, 1.0f);
  if (mode == FRAMES_PNORM) {  // In units of the largest value, so that no power overflows.
    const float unit = y > 0.0f ? y : 1.0f;
    FOR_ELEMENTS(i, window, row) note += pow(fabs(AT(x, COLUMN_OF(window, i), col)) / unit, p);
    y = note = unit * pow(note, 1.0f / p);
  }
  AT(out, row, col) = y;
  AT(memo, row, col) = note;
}

KERNEL pool_frames_backward(SHAPE, MATRIX(out), MATRIX(memo), MATRIX(x), MATRIX(y_deriv),
                            SPARSE(readers), int mode, float p) {
  EACH_ELEMENT();
  float deriv = 0.0f;
  FOR_ELEMENTS(i, readers, row) {
    const float note = AT(memo, COLUMN_OF(readers, i), col);
    const float value = AT(x, row, col);
    deriv = AT(y_deriv, COLUMN_OF(readers, i), col);
    if (mode == FRAMES_AVERAGE) {
      deriv /= note;
    } else if (mode == FRAMES_PNORM) {
      deriv *= value == 0.0f ? 0.0f : copysign(pow(fabs(value) / note, p - 1.0f), value);
    } else if (mode != FRAMES_SUM && note != (float)row) {
      deriv = 0.0f;
    }
  }
  AT(out, row, col) = deriv;
}

// As in op::AttentionShape.
#define ATTENTION int key_dim, int value_dim, int places, int own_place, float key_scale, int head_out
#define QUERY_COL (key_dim + value_dim)
#define TERMS_COL (QUERY_COL + key_dim)
#define HEAD_IN (TERMS_COL + places)
#define PLACE_OF(m, i) ((int)VALUE_OF(m, i))

// The row at one place of a window; -1 if there is none.
FUNCTION int row_at(SPARSE(window), int row, int place) {
  FOR_ELEMENTS(i, window, row) {
    if (PLACE_OF(window, i) == place) return COLUMN_OF(window, i);
  }
  return -1;
}
#define ROW_AT(row, place) row_at(window_starts, window_elements, row, place)

FUNCTION float dot_of(GLOBAL const float* a, GLOBAL const float* b, int count) {
  float sum = 0.0f;
  for (int i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// A thread per head and place.
KERNEL attention_scores(SHAPE, MATRIX(scores), MATRIX(x), SPARSE(window), ATTENTION) {
  EACH_ELEMENT();
  const int start = col / places * HEAD_IN;
  const int own = ROW_AT(row, own_place);
  const int other = ROW_AT(row, col % places);
  float score = own < 0 ? 0.0f : AT(x, own, start + TERMS_COL + col % places);
  if (other >= 0) {
    score += key_scale * dot_of(&AT(x, own, start + QUERY_COL), &AT(x, other, start), key_dim);
  }
  AT(scores, row, col) = score;
}

// A thread per head, which turns its scores into weights.
KERNEL attention_softmax(SHAPE, MATRIX(weights), MATRIX(entropies), SPARSE(window), int places) {
  EACH_ELEMENT();
  GLOBAL float* w = &AT(weights, row, col * places);
  float maximum = -INFINITY;
  float sum = 0.0f;
  float entropy = 0.0f;
  for (int j = 0; j < places; ++j) maximum = fmax(maximum, w[j]);
  for (int j = 0; j < places; ++j) sum += exp(w[j] - maximum);
  for (int j = 0; j < places && window_starts[row] < window_starts[row + 1]; ++j) {
    const float weight = exp(w[j] - maximum) / sum;
    w[j] = weight < 1e-20f ? 1e-20f : weight;
    entropy -= w[j] * log(w[j]);
  }
  AT(entropies, row, col) = entropy;
}

KERNEL attention_values(SHAPE, MATRIX(out), MATRIX(weights), MATRIX(x), SPARSE(window), ATTENTION) {
  EACH_ELEMENT();
  const int head = col / head_out;
  const int within = col % head_out;
  GLOBAL const float* w = &AT(weights, row, head * places);
  float sum = 0.0f;
  if (within >= value_dim) {
    sum = w[within - value_dim];
  } else {
    FOR_ELEMENTS(i, window, row) {
      sum += w[PLACE_OF(window, i)] * AT(x, COLUMN_OF(window, i), head * HEAD_IN + key_dim + within);
    }
  }
  AT(out, row, col) = sum;
}

// A thread per head and place: the derivatives of the weights.
KERNEL attention_weight_derivs(SHAPE, MATRIX(derivs), MATRIX(x), MATRIX(y_deriv), SPARSE(window),
                               ATTENTION) {
  EACH_ELEMENT();
  const int head = col / places;
  const int other = ROW_AT(row, col % places);
  GLOBAL const float* g = &AT(y_deriv, row, head * head_out);
  AT(derivs, row, col) =
      (head_out > value_dim ? g[value_dim + col % places] : 0.0f) +
      (other < 0 ? 0.0f : dot_of(g, &AT(x, other, head * HEAD_IN + key_dim), value_dim));
}

// A thread per head, which turns those into the derivatives of the scores.
KERNEL attention_score_derivs(SHAPE, MATRIX(derivs), MATRIX(weights), int places) {
  EACH_ELEMENT();
  GLOBAL float* d = &AT(derivs, row, col * places);
  GLOBAL const float* w = &AT(weights, row, col * places);
  const float mean = dot_of(d, w, places);
  for (int j = 0; j < places; ++j) d[j] = w[j] * (d[j] - mean);
}

KERNEL attention_backward(SHAPE, MATRIX(out), MATRIX(derivs), MATRIX(weights), MATRIX(x),
                          MATRIX(y_deriv), SPARSE(window), SPARSE(readers), ATTENTION) {
  EACH_ELEMENT();
  const int head = col / HEAD_IN;
  const int within = col % HEAD_IN;
  float sum = 0.0f;
  FOR_ELEMENTS(i, readers, row) {
    const int reader = COLUMN_OF(readers, i);
    const int place = PLACE_OF(readers, i);
    GLOBAL const float* d = &AT(derivs, reader, head * places);
    if (within < key_dim) {
      sum += key_scale * d[place] * AT(x, ROW_AT(reader, own_place), col + QUERY_COL);
    } else if (within < QUERY_COL) {
      sum += AT(weights, reader, head * places + place) *
             AT(y_deriv, reader, head * head_out + within - key_dim);
    } else if (place == own_place && within >= TERMS_COL) {
      sum += d[within - TERMS_COL];
    } else if (place == own_place) {
      FOR_ELEMENTS(j, window, reader) {
        sum += key_scale * d[PLACE_OF(window, j)] * AT(x, COLUMN_OF(window, j), col - QUERY_COL);
      }
    }
  }
  AT(out, row, col) = sum;
}
