// Kernels on whole sequences, whose row frame * sequences + n belongs to sequence n.

#define EXCLUDED_SCORE -1e30f

// In the next two, the first key lies `lead` frames after the first query. `valid` begins with it.

KERNEL mask_scores(SHAPE, MATRIX(out), MATRIX(terms), MATRIX(valid), int sequences, int heads,
                   int lead, int most, int left, int right) {
  EACH_ELEMENT();
  const int query_row = row / heads;
  const int distance = lead + col - query_row / sequences;
  const int is_padded = PRESENT(valid) && AT(valid, col * sequences + query_row % sequences, 0) == 0.0f;
  if (is_padded || distance < -left || distance > right) {
    AT(out, row, col) = EXCLUDED_SCORE;
  } else if (PRESENT(terms)) {
    const int term = min(max(distance, -most), most) + most;
    AT(out, row, col) += AT(terms, query_row, row % heads * (2 * most + 1) + term);
  }
}

KERNEL sum_by_distance(SHAPE, MATRIX(out), MATRIX(scores), int sequences, int heads, int lead,
                       int most, int keys) {
  EACH_ELEMENT();
  const int distance = col % (2 * most + 1) - most;
  const int own_key = row / sequences + distance - lead;
  const int first = distance == -most ? 0 : max(own_key, 0);
  const int last = distance == most ? keys - 1 : min(own_key, keys - 1);
  float sum = 0.0f;
  for (int key = first; key <= last; ++key)
    sum += AT(scores, row * heads + col / (2 * most + 1), key);
  AT(out, row, col) = sum;
}

// The thread of a pair's first column turns both.
KERNEL rotate_pairs(SHAPE, MATRIX(out), MATRIX(in), MATRIX(frequencies), int sequences, int pairs,
                    int blocks, int turns_back) {
  EACH_ELEMENT();
  if (col >= 2 * pairs * blocks) {
    AT(out, row, col) = AT(in, row, col);
  } else if (col / pairs % 2 == 0) {
    const float angle = ROUNDED_PRODUCT((float)(row / sequences), AT(frequencies, 0, col % pairs));
    const float cosine = cos(angle);
    const float sine = turns_back ? -sin(angle) : sin(angle);
    const float a = AT(in, row, col);
    const float b = AT(in, row, col + pairs);
    AT(out, row, col) = a * cosine - b * sine;
    AT(out, row, col + pairs) = a * sine + b * cosine;
  }
}

KERNEL convolve_depthwise(SHAPE, MATRIX(out), MATRIX(in), MATRIX(weights), MATRIX(bias), int taps,
                          int left, int sequences, int is_backward) {
  EACH_ELEMENT();
  float sum = PRESENT(bias) ? AT(bias, 0, col) : 0.0f;
  for (int tap = 0; tap < taps; ++tap) {
    const long source = row + (long)(is_backward ? left - tap : tap - left) * sequences;
    if (source >= 0 && source < rows) sum += AT(in, source, col) * AT(weights, tap, col);
  }
  AT(out, row, col) = sum;
}
