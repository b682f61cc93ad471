// op::LeakyForwardBackward, with a launch for each frame. Sequences lie across the lanes, and states
// or pdfs across the rest of a group and across groups. So all lanes of a state read the same arc,
// and what they gather lies side by side.
//
// Every working matrix has a column per sequence. Alpha and beta are stored as they arrive, before
// scaling and leaking, which need a sum over all states: each group leaves its part of that sum, and
// each group of the next launch adds up the parts.

#define TILE 32  // Of a transposition.

// The kernels of the pass have `cols` sequences. A group has `span` of them, and is one of the
// `parts` that share those.
#define SPLIT int span, int parts
#define EACH_SEQUENCE()                              \
  SHARED float scratch[THREADS];                     \
  const int across = (cols + span - 1) / span;       \
  const int s = GROUP % across * span + THREAD % span; \
  const int frames = s < cols ? frame_starts[s + 1] - frame_starts[s] : 0
#define PART (GROUP / across % parts)
#define FOR_OWN(i, count) \
  for (int i = PART * (THREADS / span) + THREAD / span; i < (count); i += parts * (THREADS / span))

// Of the rows from `first` on, for the thread's sequence.
FUNCTION float sum_of_parts(MATRIX(sums), int first, int count, int s, int span,
                            SHARED_POINTER float* scratch) {
  float sum = 0.0f;
  for (int i = THREAD / span; i < count; i += THREADS / span) sum += AT(sums, first + i, s);
  return down_group(sum, span, scratch);
}
#define SUM_OF_PARTS(m, first, is_wanted) \
  sum_of_parts(m, m##_offset, m##_stride, first, (is_wanted) ? parts : 0, s, span, scratch)

// These two have a group for each frame and tile of `rows` pdfs and `cols` sequences.
#define EACH_TILE()                                                          \
  SHARED float tile[TILE * (TILE + 1)];                                      \
  const int down = (rows + TILE - 1) / TILE, across = (cols + TILE - 1) / TILE; \
  const int first_pdf = GROUP % down * TILE;                                 \
  const int first_s = GROUP / down % across * TILE;                          \
  const int t = GROUP / down / across
#define FOR_TILE(i) for (int i = ROW_IN_BAND; i < TILE; i += BAND)
#define HAS_FRAME(pdf, s) ((pdf) < rows && (s) < cols && t < frame_starts[(s) + 1] - frame_starts[s])

// `x` has a row for each frame and pdf.
KERNEL denominator_inputs(SHAPE, MATRIX(x), MATRIX(in), SEQUENCES, float limit) {
  EACH_TILE();
  FOR_TILE(i) {
    const int pdf = first_pdf + LANE, s = first_s + i;
    const float y = HAS_FRAME(pdf, s) ? AT(in, frame_rows[frame_starts[s] + t], pdf) : 0.0f;
    tile[i * (TILE + 1) + LANE] = exp(fmin(fmax(y, -limit), limit));
  }
  BARRIER();
  FOR_TILE(i) {
    const int pdf = first_pdf + i, s = first_s + LANE;
    if (HAS_FRAME(pdf, s)) AT(x, (long)t * rows + pdf, s) = tile[LANE * (TILE + 1) + i];
  }
}

KERNEL denominator_posteriors(SHAPE, MATRIX(out), MATRIX(flows), SEQUENCES) {
  EACH_TILE();
  FOR_TILE(i) {
    const int pdf = first_pdf + i, s = first_s + LANE;
    tile[LANE * (TILE + 1) + i] = HAS_FRAME(pdf, s) ? AT(flows, (long)t * rows + pdf, s) : 0.0f;
  }
  BARRIER();
  FOR_TILE(i) {
    const int pdf = first_pdf + LANE, s = first_s + i;
    if (HAS_FRAME(pdf, s)) AT(out, frame_rows[frame_starts[s] + t], pdf) = tile[i * (TILE + 1) + LANE];
  }
}

// alpha' over the sum of alpha. Before the first frame there is no `alpha`.
#define LEAKED_ALPHA(state) \
  ((t > 0 ? AT(alpha, state, s) * inverse : AT(initial, 0, state)) + leak * AT(initial, 0, state))

// From the `alpha` before frame t to the `next`. `sums` has the parts of the sum after each frame.
KERNEL denominator_alpha(SHAPE, MATRIX(next), MATRIX(sums), MATRIX(alpha), MATRIX(x),
                         MATRIX(initial), ARCS(entering), SEQUENCES, SPLIT, int t, float leak) {
  EACH_SEQUENCE();
  const float inverse = 1.0f / SUM_OF_PARTS(sums, (t - 1) * parts, t > 0 && t < frames);
  float sum = 0.0f;
  FOR_OWN(j, t < frames ? rows : 0) {
    float arriving = 0.0f;
    FOR_ARCS(arc, entering, j) arriving += arc->weight * AT(x, arc->pdf, s) * LEAKED_ALPHA(arc->from);
    AT(next, j, s) = arriving;
    sum += arriving;
  }
  sum = down_group(sum, span, scratch);
  if (THREAD < span && t < frames) AT(sums, t * parts + PART, s) = sum;
}

// `totals` gets a row for each frame, with the sum of alpha after it.
KERNEL denominator_totals(SHAPE, MATRIX(totals), MATRIX(sums), SEQUENCES, SPLIT) {
  EACH_SEQUENCE();
  const int t = GROUP / across;
  const float total = SUM_OF_PARTS(sums, t * parts, t < frames);
  if (THREAD < span && t < frames) AT(totals, t, s) = total;
}

// From the `later` beta, after frame t, to that before it. The second half of the groups finds the
// frame's posteriors. `leaks` are the parts of the sum of beta times the initial probabilities.
KERNEL denominator_beta(SHAPE, MATRIX(flows), MATRIX(beta), MATRIX(leaks), MATRIX(later),
                        MATRIX(later_leaks), MATRIX(alpha), MATRIX(x), MATRIX(totals),
                        MATRIX(initial), ARCS(leaving), ARCS(emitting), SEQUENCES, SPLIT, int t,
                        int pdfs, float leak) {
  EACH_SEQUENCE();
  const int takes_states = GROUP < across * parts;
  const int goes_on = t + 1 < frames;
  const float later_leak = leak * SUM_OF_PARTS(later_leaks, 0, goes_on);
  const float leaked = t + 1 == frames ? 1.0f / AT(totals, t, s) : later_leak;
  const float inverse = t > 0 && t < frames ? 1.0f / AT(totals, t - 1, s) : 1.0f;
#define LEAKED_BETA(state) ((goes_on ? AT(later, state, s) : 0.0f) + leaked)

  float sum = 0.0f;
  FOR_OWN(i, takes_states && t < frames ? rows : 0) {
    float onward = 0.0f;
    FOR_ARCS(arc, leaving, i) onward += arc->weight * AT(x, arc->pdf, s) * LEAKED_BETA(arc->to);
    AT(beta, i, s) = onward * inverse;
    sum += AT(initial, 0, i) * (onward * inverse);
  }
  FOR_OWN(k, !takes_states && t < frames ? pdfs : 0) {
    float flow = 0.0f;
    FOR_ARCS(arc, emitting, k) flow += arc->weight * LEAKED_ALPHA(arc->from) * LEAKED_BETA(arc->to);
    AT(flows, k, s) = flow * AT(x, k, s);
  }
  sum = down_group(sum, span, scratch);
  if (THREAD < span && takes_states && t < frames) AT(leaks, PART, s) = sum;
}

// A row of threads for each sequence, and `cols` pdfs.
KERNEL denominator_results(SHAPE, MATRIX(out), MATRIX(totals), MATRIX(posteriors), SEQUENCES,
                           float leak) {
  EACH_ROW();
  const int frames = row < rows ? frame_starts[row + 1] - frame_starts[row] : 0;
  float logs = 0.0f;
  for (int t = LANE; t < frames; t += LANES) logs += log(AT(totals, t, row));
  float mass = 0.0f;
  FOR_COLUMNS(k) {
    if (PRESENT(posteriors) && frames > 0) mass += AT(posteriors, frame_rows[frame_starts[row]], k);
  }
  logs = across_lanes(SUM, logs, scratch);
  mass = across_lanes(SUM, mass, scratch);
  if (!IS_ROW_LEADER) return;
  AT(out, row, 0) = log1p(leak) + logs;
  AT(out, row, 1) = PRESENT(posteriors) ? mass : 1.0f;
}
