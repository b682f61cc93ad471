// op::LeakyForwardBackward, with a launch for each frame, or one for all if a group can take a whole
// graph. A thread has a quad of sequences, and its neighbours have the same state or pdf. So they
// read the same arc, and what they gather lies side by side. A sequence that has ended goes on with
// its quad, but nothing reads its values.
//
// Every working matrix has a column per sequence. Alpha and beta are stored as they arrive, before
// scaling and leaking, which need a sum over all states: each group leaves its part of that sum, and
// each group adds up the parts in the next frame.

#define TILE 32  // Of a transposition.

// The kernels of the pass have `cols` sequences. A group has `span` quads of them, and is one of the
// `parts` that share those. `frames` is the most of the thread's quad, which starts at `s`.
#define SPLIT int span, int parts
#define FRAMES_OF(n) ((n) < cols ? frame_starts[(n) + 1] - frame_starts[n] : 0)
#define EACH_QUAD_OF_SEQUENCES()                                \
  QUAD_SCRATCH;                                                 \
  const int across = (cols + 4 * span - 1) / (4 * span);        \
  const int s = (GROUP % across * span + THREAD % span) * 4;    \
  const int frames = max(max(FRAMES_OF(s), FRAMES_OF(s + 1)), max(FRAMES_OF(s + 2), FRAMES_OF(s + 3)))
#define PART (GROUP / across % parts)
#define FIRST_OWN (PART * (THREADS / span) + THREAD / span)
#define OWN_STEP (parts * (THREADS / span))
#define QUAD(m, row) quad_at(&AT(m, row, s))

// A *series* is a matrix with `height` rows for each frame. This is the thread's column in frame t.
// All have the stride of `x`.
#define COLUMN_IN(series, t, height) (&AT(series, (long)(t) * (height), s))
#define ROW_OF(column, row) ((column) + (long)(row)*x_stride)
// The gathers of several arcs are under way at once.
#define FOR_ARCS_UNROLLED(arc, m, group) PRAGMA(unroll 4) FOR_ARCS(arc, m, group)

// Of the rows from `first` on, for the thread's sequences.
FUNCTION Quad sum_of_parts(MATRIX(sums), int first, int count, int s, int span,
                           SHARED_POINTER float* scratch) {
  Quad sum = quad_of(0.0f);
  PRAGMA(unroll 4)
  for (int i = THREAD / span; i < count; i += THREADS / span) {
    const Quad part = QUAD(sums, first + i);
    FOR_QUAD(k) sum.v[k] += part.v[k];
  }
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
#define FOR_TILE(i) PRAGMA(unroll) for (int n = 0, i = ROW_IN_BAND; n < TILE / BAND; ++n, i += BAND)
#define HAS_FRAME(pdf, s) ((pdf) < rows && t < FRAMES_OF(s))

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
FUNCTION Quad leaked_alpha(GLOBAL const float* alpha, int t, Quad inverse, float initial, float leak) {
  Quad value = t > 0 ? quad_at(alpha) : quad_of(initial);
  FOR_QUAD(k) value.v[k] = value.v[k] * inverse.v[k] + leak * initial;
  return value;
}
#define LEAKED_ALPHA(state) leaked_alpha(ROW_OF(alpha, state), t, inverse, AT(initial, 0, state), leak)

// Goes through the frames from `first` to `end`. `alphas` has those after the latest `kept` frames,
// and `sums` the parts of their sums.
KERNEL_FOR(4) denominator_alpha(SHAPE, MATRIX(alphas), MATRIX(sums), MATRIX(x), MATRIX(initial),
                                ARCS(entering), SEQUENCES, SPLIT, int first, int end, int kept,
                                int pdfs, float leak) {
  EACH_QUAD_OF_SEQUENCES();
  for (int t = first; t < end; ++t) {
    Quad inverse = SUM_OF_PARTS(sums, (t - 1) * parts, t > 0 && t < frames);
    FOR_QUAD(k) inverse.v[k] = t > 0 ? 1.0f / inverse.v[k] : 1.0f;
    GLOBAL const float* emissions = COLUMN_IN(x, t, pdfs);
    GLOBAL const float* alpha = COLUMN_IN(alphas, (t + kept - 1) % kept, rows);
    Quad sum = quad_of(0.0f);
    for (int j = FIRST_OWN; j < (t < frames ? rows : 0); j += OWN_STEP) {
      Quad arriving = quad_of(0.0f);
      FOR_ARCS_UNROLLED(place, entering, j) {
        const GraphArc arc = *place;
        const Quad emitted = quad_at(ROW_OF(emissions, arc.pdf)), before = LEAKED_ALPHA(arc.from);
        FOR_QUAD(k) arriving.v[k] += arc.weight * emitted.v[k] * before.v[k];
      }
      put_quad(ROW_OF(COLUMN_IN(alphas, t % kept, rows), j), arriving);
      FOR_QUAD(k) sum.v[k] += arriving.v[k];
    }
    sum = down_group(sum, span, scratch);
    if (THREAD < span && t < frames) put_quad(&AT(sums, t * parts + PART, s), sum);
    MEMORY_BARRIER();
  }
}

// `totals` gets a row for each frame, with the sum of alpha after it.
KERNEL denominator_totals(SHAPE, MATRIX(totals), MATRIX(sums), SEQUENCES, SPLIT) {
  EACH_QUAD_OF_SEQUENCES();
  const int t = GROUP / across;
  const Quad total = SUM_OF_PARTS(sums, t * parts, t < frames);
  if (THREAD < span && t < frames) put_quad(&AT(totals, t, s), total);
}

// Goes back through the frames from `end` to `first`, and finds their posteriors, the `flows`.
// `betas` has those before two frames in turn, which are 0 beyond a sequence's end. `leaks` has the
// parts of their sums, weighted by the initial probabilities.
KERNEL_FOR(4) denominator_beta(SHAPE, MATRIX(flows), MATRIX(betas), MATRIX(leaks), MATRIX(alphas),
                               MATRIX(x), MATRIX(totals), MATRIX(initial), ARCS(leaving),
                               ARCS(emitting), SEQUENCES, SPLIT, int first, int end, int pdfs,
                               float leak) {
  EACH_QUAD_OF_SEQUENCES();
  for (int t = end - 1; t >= first; --t) {
    const int goes_on = t + 1 < frames;
    Quad leaked = SUM_OF_PARTS(leaks, (t + 1) % 2 * parts, goes_on), inverse;
    FOR_QUAD(k) {
      const int left = FRAMES_OF(s + k) - t;
      leaked.v[k] = left == 1 ? 1.0f / AT(totals, t, s + k) : leak * leaked.v[k];
      inverse.v[k] = left <= 0 ? 0.0f : t > 0 ? 1.0f / AT(totals, t - 1, s + k) : 1.0f;
    }
    GLOBAL const float* emissions = COLUMN_IN(x, t, pdfs);
    GLOBAL const float* alpha = COLUMN_IN(alphas, max(t - 1, 0), rows);
    GLOBAL const float* later = COLUMN_IN(betas, (t + 1) % 2, rows);
#define LATER(state) (goes_on ? quad_at(ROW_OF(later, state)) : quad_of(0.0f))

    // The pdfs and then the states are dealt out as one list, which evens out the threads' work.
    int i = FIRST_OWN;
    for (; i < (t < frames ? pdfs : 0); i += OWN_STEP) {
      Quad flow = quad_of(0.0f);
      FOR_ARCS_UNROLLED(place, emitting, i) {
        const GraphArc arc = *place;
        const Quad before = LEAKED_ALPHA(arc.from), after = LATER(arc.to);
        FOR_QUAD(k) flow.v[k] += arc.weight * before.v[k] * (after.v[k] + leaked.v[k]);
      }
      const Quad emitted = quad_at(ROW_OF(emissions, i));
      FOR_QUAD(k) flow.v[k] *= emitted.v[k];
      put_quad(ROW_OF(COLUMN_IN(flows, t, pdfs), i), flow);
    }
    Quad sum = quad_of(0.0f);
    for (i -= pdfs; t < frames && i < rows; i += OWN_STEP) {
      Quad onward = quad_of(0.0f);
      FOR_ARCS_UNROLLED(place, leaving, i) {
        const GraphArc arc = *place;
        const Quad emitted = quad_at(ROW_OF(emissions, arc.pdf)), after = LATER(arc.to);
        FOR_QUAD(k) onward.v[k] += arc.weight * emitted.v[k] * (after.v[k] + leaked.v[k]);
      }
      FOR_QUAD(k) onward.v[k] = Mask(onward.v[k] * inverse.v[k], inverse.v[k]);
      FOR_QUAD(k) sum.v[k] += AT(initial, 0, i) * onward.v[k];
      put_quad(ROW_OF(COLUMN_IN(betas, t % 2, rows), i), onward);
    }
    sum = down_group(sum, span, scratch);
    if (THREAD < span && t < frames) put_quad(&AT(leaks, t % 2 * parts + PART, s), sum);
    MEMORY_BARRIER();
  }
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
