// op::ForwardBackward. A group takes one sequence from end to end, so the pass is one launch, and
// lengths may differ. Its threads split states and pdfs.

#define FOR_STRIDED(i, begin, end) for (int i = (begin) + THREAD; i < (end); i += THREADS)

typedef struct {
  int first_state, end_state, first_group, end_group, first_value;
} GraphLayer;

// Combines the values of all threads of the group, and lets each see what the others have written.
FUNCTION float across_group(int how, float value, SHARED_POINTER float* scratch) {
  scratch[THREAD] = across_lanes(how, value, scratch);
  MEMORY_BARRIER();
  float result = scratch[0];
  for (int band = 1; band < BAND; ++band) result = COMBINED(how, result, scratch[band * LANES]);
  BARRIER();
  return result;
}

#define NOTHING (-INFINITY)
#define LEAST (-3.0e38f)  // Subtracts without NaN.

FUNCTION float arc_score(GLOBAL const GraphArc* arc, GLOBAL const float* alpha, int first_state,
                         GLOBAL const float* y) {
  return alpha[arc->from - first_state] + (arc->weight + y[arc->pdf]);
}

// The sum over the arcs into `state` of exp(score - best), which is 0 or at least 1.
FUNCTION float arrivals(ARCS(entering), int state, GLOBAL const float* alpha, int first_state,
                        GLOBAL const float* y, GLOBAL float* best) {
  float largest = LEAST;
  FOR_ARCS(arc, entering, state) largest = fmax(largest, arc_score(arc, alpha, first_state, y));
  float sum = 0.0f;
  FOR_ARCS(arc, entering, state) sum += exp(arc_score(arc, alpha, first_state, y) - largest);
  best[state] = largest;
  return sum;
}

// The probability of being on a group's arcs.
FUNCTION float flow_along(ARCS(list), int group, GLOBAL const float* alpha, int first_state,
                          GLOBAL const float* y, GLOBAL const float* best, GLOBAL const float* rate) {
  float flow = 0.0f;
  FOR_ARCS(arc, list, group) {
    flow += exp(arc_score(arc, alpha, first_state, y) - best[arc->to]) * rate[arc->to];
  }
  return flow;
}

#define FOR_STATES(i, layer) FOR_STRIDED(i, (layer).first_state, (layer).end_state)

// Makes the logs of alpha of the layer `next`. Returns what it took off them to keep them near 0.
FUNCTION float advance_alpha(ARCS(entering), GraphLayer now, GraphLayer next, GLOBAL const float* y,
                             GLOBAL float* values, GLOBAL float* best,
                             SHARED_POINTER float* scratch) {
  GLOBAL float* alpha = values + next.first_value;
  MEMORY_BARRIER();
  float shift = LEAST;
  FOR_STATES(j, next) {
    alpha[j - next.first_state] = log(arrivals(entering_starts, entering_arcs, j,
                                               values + now.first_value, now.first_state, y, best));
    shift = fmax(shift, best[j]);
  }
  shift = across_group(MAXIMUM, shift, scratch);
  FOR_STATES(j, next) alpha[j - next.first_state] += best[j] - shift;
  return shift;
}

// `work` holds the logs of alpha of the layers. The backward pass distributes each state's
// probability to the arcs into it. `spare` has three rows of a value per state.
KERNEL numerator(SHAPE, MATRIX(out), MATRIX(posteriors), MATRIX(in), MATRIX(final_weights), GRAPH,
                 SEQUENCES, GLOBAL const GraphLayer* all_layers, MATRIX(work), MATRIX(spare)) {
  SHARED float scratch[LANES * BAND];
  const int first = frame_starts[GROUP];
  const int frames = frame_starts[GROUP + 1] - first;
  GLOBAL const GraphLayer* layers = all_layers + first + GROUP;
  GLOBAL float* best = &AT(spare, 0, 0);
  GLOBAL float* rate = &AT(spare, 1, 0);
  GLOBAL float* occupancy = &AT(spare, 2, 0);
#define ALPHA(layer, i) AT(work, 0, (layer).first_value + (i) - (layer).first_state)
#define ADVANCE(t)                                                       \
  advance_alpha(entering_starts, entering_arcs, layers[t], layers[(t) + 1], \
                &AT(in, frame_rows[first + (t)], 0), &AT(work, 0, 0), best, scratch)

  int interval = 1;  // Between checkpoints.
  while (interval < frames && layers[interval + 1].first_value != layers[1].first_value) ++interval;

  float total = 0.0f;
  FOR_STATES(i, layers[0]) ALPHA(layers[0], i) = i == layers[0].first_state ? 0.0f : NOTHING;
  for (int t = 0; t < frames; ++t) total += ADVANCE(t);

  const GraphLayer last = layers[frames];
  float largest = LEAST;
  FOR_STATES(j, last) largest = fmax(largest, ALPHA(last, j) + AT(final_weights, 0, j));
  largest = across_group(MAXIMUM, largest, scratch);
  float sum = 0.0f;
  FOR_STATES(j, last) {
    occupancy[j] = exp(ALPHA(last, j) + AT(final_weights, 0, j) - largest);
    sum += occupancy[j];
  }
  sum = across_group(SUM, sum, scratch);
  FOR_STATES(j, last) occupancy[j] /= sum;
  total += largest + log(sum);
  if (THREAD == 0) AT(out, GROUP, 0) = total;

  for (int t = PRESENT(posteriors) && fabs(total) < INFINITY ? frames - 1 : -1; t >= 0; --t) {
    const int overwritten = t + 1 < frames && (t + 1) % interval == 0 ? interval - 1 : 0;
    for (int again = t - overwritten; again < t; ++again) ADVANCE(again);
    const GraphLayer now = layers[t];
    const int row = frame_rows[first + t];
    GLOBAL const float* alpha = &AT(work, 0, now.first_value);
    GLOBAL const float* y = &AT(in, row, 0);
    MEMORY_BARRIER();
    FOR_STATES(j, layers[t + 1]) {
      const float arrived =
          arrivals(entering_starts, entering_arcs, j, alpha, now.first_state, y, best);
      rate[j] = occupancy[j] / fmax(arrived, 1.0f);
    }
    MEMORY_BARRIER();
    FOR_STATES(i, now) {
      occupancy[i] =
          flow_along(leaving_starts, leaving_arcs, i, alpha, now.first_state, y, best, rate);
    }
    FOR_STRIDED(g, now.first_group, now.end_group) {
      AT(posteriors, row, emitting_arcs[emitting_starts[g]].pdf) =
          flow_along(emitting_starts, emitting_arcs, g, alpha, now.first_state, y, best, rate);
    }
  }
}
