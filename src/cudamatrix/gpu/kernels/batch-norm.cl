// The kernels of ops/batch-norm.h. Those that pass over the frames have a thread walk down a strip,
// so that it loads each vector once. A sum is taken by strip, and a small kernel finishes it.

#define BATCH_NORM_INPUT VIEW(x), int rectifies
#define EACH_STRIP(strips) const Strip strip = strip_of(GROUP, cols, LANES, strips)
#define IN_ROW(m, row) LOAD_IN(strip, VIEW_OF(m), row)
#define VECTOR(m) (strip.count > 0 ? IN_ROW(m, 0) : quad_of(0.0f))
#define INPUT(row) rectified(IN_ROW(x, row), rectifies)

FUNCTION Quad rectified(Quad x, int rectifies) {
  FOR_QUAD(k) x.v[k] = rectifies ? Relu(x.v[k]) : x.v[k];
  return x;
}

KERNEL batch_norm_sums(SHAPE, VIEW(sums), VIEW(squares), VIEW(slopes), BATCH_NORM_INPUT) {
  SHARED float scratch[THREADS];
  EACH_STRIP(sums_rows);
  Quad sum = quad_of(0.0f), square = quad_of(0.0f), slope = quad_of(0.0f);
  FOR_ROWS(row, strip, rows) {
    const Quad in = INPUT(row);
    FOR_QUAD(k) {
      sum.v[k] += in.v[k];
      square.v[k] += Square(in.v[k]);
      slope.v[k] += ReluSlope(in.v[k]);
    }
  }
  put_strip(VIEW_OF(sums), strip, sum, 0, scratch);
  put_strip(VIEW_OF(squares), strip, square, 0, scratch);
  put_strip(VIEW_OF(slopes), strip, slope, 0, scratch);
}

// The finishing kernels have a lane for each of the `cols` columns of a block. This sums such a
// column over the `strips` rows of a matrix, and over its blocks.
FUNCTION float total_of(MATRIX(parts), int strips, int blocks, int cols,
                        SHARED_POINTER float* scratch) {
  const int col = GROUP * LANES + LANE;
  float sum = 0.0f;
  for (int i = ROW_IN_BAND; i < (col < cols ? strips * blocks : 0); i += BAND) {
    sum += AT(parts, i / blocks, i % blocks * cols + col);
  }
  return down_group(sum, LANES, scratch);
}
#define TOTAL_OF(m) total_of(m, m##_offset, m##_stride, rows, blocks, cols, scratch)
#define FOR_BLOCKS(place) \
  for (int place = ROW_IN_BAND * cols + col; place < blocks * cols; place += BAND * cols)

KERNEL batch_norm_moments(SHAPE, MATRIX(out), MATRIX(strip_sums), MATRIX(strip_squares), int blocks,
                          float samples, float target_rms, float epsilon, MATRIX(sums),
                          MATRIX(squares)) {
  SHARED float scratch[THREADS];
  const float sum = TOTAL_OF(strip_sums);
  const float square = TOTAL_OF(strip_squares);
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

KERNEL batch_norm(SHAPE, VIEW(out), BATCH_NORM_INPUT, VIEW(means), VIEW(scales), VIEW(masks),
                  VIEW(valid), VIEW(bypasses), float bypass_scale, int strips) {
  EACH_STRIP(strips);
  const Quad mean = VECTOR(means), scale = VECTOR(scales);
  FOR_ROWS(row, strip, rows) {
    const Quad in = INPUT(row), mask = IN_ROW(masks, row), bypass = IN_ROW(bypasses, row);
    const float keep = is_valid(VIEW_OF(valid), row);
    Quad y;
    FOR_QUAD(k) {
      y.v[k] = BatchNormWithBypass(in.v[k], mean.v[k], scale.v[k], mask.v[k], keep, bypass.v[k],
                                   bypass_scale);
    }
    store(VIEW_OF(out), row, strip.col, strip.count, y);
  }
}

KERNEL batch_norm_deriv_sums(SHAPE, VIEW(sums), VIEW(covariances), BATCH_NORM_INPUT, VIEW(y_deriv),
                             VIEW(means), VIEW(masks), VIEW(valid)) {
  SHARED float scratch[THREADS];
  EACH_STRIP(sums_rows);
  const Quad mean = VECTOR(means);
  Quad sum = quad_of(0.0f), covariance = quad_of(0.0f);
  FOR_ROWS(row, strip, rows) {
    if (!is_valid(VIEW_OF(valid), row)) continue;
    const Quad in = INPUT(row), dy = IN_ROW(y_deriv, row), mask = IN_ROW(masks, row);
    FOR_QUAD(k) {
      sum.v[k] += dy.v[k] * mask.v[k];
      covariance.v[k] += BatchNormCovariance(dy.v[k], mask.v[k], in.v[k], mean.v[k]);
    }
  }
  put_strip(VIEW_OF(sums), strip, sum, 0, scratch);
  put_strip(VIEW_OF(covariances), strip, covariance, 0, scratch);
}

KERNEL batch_norm_deriv_moments(SHAPE, MATRIX(out), MATRIX(strip_sums), MATRIX(strip_covariances),
                                int blocks, float samples, float target_rms, MATRIX(scales)) {
  SHARED float scratch[THREADS];
  const float sum = TOTAL_OF(strip_sums);
  const float covariance = TOTAL_OF(strip_covariances);
  const int col = GROUP * LANES + LANE;
  if (col >= cols) return;
  FOR_BLOCKS(place) {
    AT(out, 0, place) = sum / samples;
    AT(out, 1, place) = BatchNormSlope(covariance, samples, AT(scales, 0, place), target_rms);
  }
}

KERNEL batch_norm_backward(SHAPE, VIEW(out), BATCH_NORM_INPUT, VIEW(y_deriv), VIEW(means),
                           VIEW(scales), VIEW(deriv_means), VIEW(deriv_slopes), VIEW(masks),
                           VIEW(valid), int has_relu, VIEW(repairs), VIEW(squares)) {
  SHARED float scratch[THREADS];
  EACH_STRIP(squares_rows);
  const Quad mean = VECTOR(means), scale = VECTOR(scales), repair = VECTOR(repairs);
  const Quad deriv_mean = VECTOR(deriv_means), deriv_slope = VECTOR(deriv_slopes);
  Quad square = quad_of(0.0f);
  FOR_ROWS(row, strip, rows) {
    const Quad in = INPUT(row), dy = IN_ROW(y_deriv, row), mask = IN_ROW(masks, row);
    const float keep = is_valid(VIEW_OF(valid), row);
    Quad dx;
    FOR_QUAD(k) {
      const float deriv = Mask(BatchNormBackward(dy.v[k], mask.v[k], in.v[k], mean.v[k], scale.v[k],
                                                 deriv_mean.v[k], deriv_slope.v[k]),
                               keep);
      square.v[k] += Square(deriv);
      dx.v[k] = has_relu ? ReluBackward(in.v[k], deriv, repair.v[k]) : deriv;
    }
    store(VIEW_OF(out), row, strip.col, strip.count, dx);
  }
  put_strip(VIEW_OF(squares), strip, square, 0, scratch);
}
