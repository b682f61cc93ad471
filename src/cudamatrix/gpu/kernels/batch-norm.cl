// The kernels of ops/batch-norm.h. Those that pass over the frames have a thread walk down a strip,
// so that it loads each vector once. A sum is taken by strip, and a small kernel finishes it.

#define BATCH_NORM_INPUT VIEW(x), int relu
#define EACH_STRIP(strips) const Strip strip = strip_of(GROUP, cols, LANES, strips)
#define VECTOR(m) (strip.count > 0 ? LOAD_IN(strip, VIEW_OF(m), 0) : quad_of(0.0f))
#define MAYBE_RELU(value) (relu ? Relu(value) : (value))

// A row of a strip: the input, the bypass or the derivative, and dropout's mask.
typedef struct {
  Quad in, other, mask;
  float keep;  // 0 if the row is padding, or does not exist.
} Frame;

#define FRAMES 2  // In a burst.
FUNCTION void load_frames(Frame* frames, View x, int relu, View others, View masks, View valid,
                          Burst burst) {
  const View in[] = {x, others, masks, valid};
  Quad values[4 * FRAMES];
  load_bursts(values, FRAMES, in, 4, burst);
  FOR_UNROLLED(q, FRAMES) {
    FOR_QUAD(k) frames[q].in.v[k] = MAYBE_RELU(values[q].v[k]);
    frames[q].other = values[FRAMES + q];
    frames[q].mask = values[2 * FRAMES + q];
    frames[q].keep = count_at(burst, q) > 0 && values[3 * FRAMES + q].v[0] != 0.0f;
  }
}
#define LOAD_FRAMES(others) \
  Frame frames[FRAMES];     \
  load_frames(frames, VIEW_OF(x), relu, VIEW_OF(others), VIEW_OF(masks), VIEW_OF(valid), burst)

KERNEL batch_norm_sums(SHAPE, VIEW(sums), VIEW(squares), VIEW(slopes), BATCH_NORM_INPUT) {
  QUAD_SCRATCH;
  EACH_STRIP(sums_rows);
  const View input = VIEW_OF(x);
  Quad sum = quad_of(0.0f), square = quad_of(0.0f), slope = quad_of(0.0f);
  FOR_BURSTS(burst, 4, strip, rows, cols) {
    Quad values[4];
    load_bursts(values, 4, &input, 1, burst);
    FOR_UNROLLED(q, 4) FOR_QUAD(k) {
      const float in = count_at(burst, q) > 0 ? MAYBE_RELU(values[q].v[k]) : 0.0f;
      sum.v[k] += in;
      square.v[k] += Square(in);
      slope.v[k] += ReluSlope(in);
    }
  }
  put_strip(VIEW_OF(sums), strip, sum, 0, scratch);
  put_strip(VIEW_OF(squares), strip, square, 0, scratch);
  put_strip(VIEW_OF(slopes), strip, slope, 0, scratch);
}

// The finishing kernels have a lane for each of the `cols` columns of a block. This sums such a
// column of two matrices over their `strips` rows, and over their blocks.
FUNCTION Quad totals_of(MATRIX(firsts), MATRIX(seconds), int strips, int blocks, int cols,
                        SHARED_POINTER float* scratch) {
  const int col = GROUP * LANES + LANE;
  Quad sums = quad_of(0.0f);
  for (int place = col; place < (col < cols ? blocks * cols : 0); place += cols) {
    PRAGMA(unroll 4)
    for (int strip = ROW_IN_BAND; strip < strips; strip += BAND) {
      sums.v[0] += AT(firsts, strip, place);
      sums.v[1] += AT(seconds, strip, place);
    }
  }
  return down_group(sums, LANES, scratch);
}
#define TOTALS_OF(a, b) \
  totals_of(a, a##_offset, a##_stride, b, b##_offset, b##_stride, rows, blocks, cols, scratch)
#define FOR_BLOCKS(place) \
  for (int place = ROW_IN_BAND * cols + col; place < blocks * cols; place += BAND * cols)

KERNEL batch_norm_moments(SHAPE, MATRIX(out), MATRIX(strip_sums), MATRIX(strip_squares), int blocks,
                          float samples, float target_rms, float epsilon, MATRIX(sums),
                          MATRIX(squares)) {
  QUAD_SCRATCH;
  const Quad totals = TOTALS_OF(strip_sums, strip_squares);
  const float sum = totals.v[0], square = totals.v[1];
  const int col = GROUP * LANES + LANE;
  if (col >= cols) return;
  FOR_BLOCKS(place) {
    AT(out, 0, place) = sum / samples;
    AT(out, 1, place) = BatchNormScale(square, sum / samples, samples, epsilon, target_rms);
  }
  if (ROW_IN_BAND != 0 || !PRESENT(sums)) return;
  AT(sums, 0, col) += sum;
  AT(squares, 0, col) += square;
}

KERNEL_FOR(4) batch_norm(SHAPE, VIEW(out), BATCH_NORM_INPUT, VIEW(means), VIEW(scales), VIEW(masks),
                  VIEW(valid), VIEW(bypasses), float bypass_scale, int strips) {
  EACH_STRIP(strips);
  const Quad mean = VECTOR(means), scale = VECTOR(scales);
  FOR_BURSTS(burst, FRAMES, strip, rows, cols) {
    LOAD_FRAMES(bypasses);
    FOR_UNROLLED(q, FRAMES) {
      const Frame f = frames[q];
      Quad y;
      FOR_QUAD(k) {
        y.v[k] = BatchNormWithBypass(f.in.v[k], mean.v[k], scale.v[k], f.mask.v[k], f.keep,
                                     f.other.v[k], bypass_scale);
      }
      store_at(VIEW_OF(out), burst, q, y);
    }
  }
}

KERNEL_FOR(3) batch_norm_deriv_sums(SHAPE, VIEW(sums), VIEW(covariances), BATCH_NORM_INPUT, VIEW(y_deriv),
                             VIEW(means), VIEW(masks), VIEW(valid)) {
  QUAD_SCRATCH;
  EACH_STRIP(sums_rows);
  const Quad mean = VECTOR(means);
  Quad sum = quad_of(0.0f), covariance = quad_of(0.0f);
  FOR_BURSTS(burst, FRAMES, strip, rows, cols) {
    LOAD_FRAMES(y_deriv);
    FOR_UNROLLED(q, FRAMES) {
      const Frame f = frames[q];
      if (f.keep == 0.0f) continue;
      FOR_QUAD(k) {
        sum.v[k] += f.other.v[k] * f.mask.v[k];
        covariance.v[k] += BatchNormCovariance(f.other.v[k], f.mask.v[k], f.in.v[k], mean.v[k]);
      }
    }
  }
  put_strip(VIEW_OF(sums), strip, sum, 0, scratch);
  put_strip(VIEW_OF(covariances), strip, covariance, 0, scratch);
}

KERNEL batch_norm_deriv_moments(SHAPE, MATRIX(out), MATRIX(strip_sums), MATRIX(strip_covariances),
                                int blocks, float samples, float target_rms, MATRIX(scales)) {
  QUAD_SCRATCH;
  const Quad totals = TOTALS_OF(strip_sums, strip_covariances);
  const float sum = totals.v[0], covariance = totals.v[1];
  const int col = GROUP * LANES + LANE;
  if (col >= cols) return;
  FOR_BLOCKS(place) {
    AT(out, 0, place) = sum / samples;
    AT(out, 1, place) = BatchNormSlope(covariance, samples, AT(scales, 0, place), target_rms);
  }
}

KERNEL_FOR(3) batch_norm_backward(SHAPE, VIEW(out), BATCH_NORM_INPUT, VIEW(y_deriv), VIEW(means),
                           VIEW(scales), VIEW(deriv_means), VIEW(deriv_slopes), VIEW(masks),
                           VIEW(valid), int has_relu, VIEW(repairs), VIEW(squares)) {
  QUAD_SCRATCH;
  EACH_STRIP(squares_rows);
  const Quad mean = VECTOR(means), scale = VECTOR(scales), repair = VECTOR(repairs);
  const Quad deriv_mean = VECTOR(deriv_means), deriv_slope = VECTOR(deriv_slopes);
  Quad square = quad_of(0.0f);
  FOR_BURSTS(burst, FRAMES, strip, rows, cols) {
    LOAD_FRAMES(y_deriv);
    FOR_UNROLLED(q, FRAMES) {
      const Frame f = frames[q];
      Quad dx;
      FOR_QUAD(k) {
        const float deriv = Mask(BatchNormBackward(f.other.v[k], f.mask.v[k], f.in.v[k], mean.v[k],
                                                   scale.v[k], deriv_mean.v[k], deriv_slope.v[k]),
                                 f.keep);
        square.v[k] += Square(deriv);
        dx.v[k] = has_relu ? ReluBackward(f.in.v[k], deriv, repair.v[k]) : deriv;
      }
      store_at(VIEW_OF(out), burst, q, dx);
    }
  }
  put_strip(VIEW_OF(squares), strip, square, 0, scratch);
}
