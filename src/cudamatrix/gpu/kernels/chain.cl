// What numerator.cl and denominator.cl share, and the derivatives from their posteriors.

#define ARCS(m) GLOBAL const int *m##_starts, GLOBAL const GraphArc *m##_arcs
#define GRAPH ARCS(entering), ARCS(leaving), ARCS(emitting)
#define FOR_ARCS(arc, m, group)                                      \
  for (GLOBAL const GraphArc *arc = m##_arcs + m##_starts[group],    \
                             *end = m##_arcs + m##_starts[(group) + 1]; \
       arc < end; ++arc)
#define SEQUENCES GLOBAL const int *frame_starts, GLOBAL const int *frame_rows

typedef struct __attribute__((aligned(16))) {
  int from, to, pdf;
  float weight;
} GraphArc;

KERNEL chain_derivatives(SHAPE, VIEW(out), VIEW(denominators), VIEW(numerators), VIEW(ys),
                         MATRIX(weights), MATRIX(squares), VIEW(xents), MATRIX(xent_dots),
                         VIEW(xent_derivs), float xent_scale, float limit) {
  EACH_ROW();
  float square = 0.0f, dot_product = 0.0f;
  FOR_QUADS(col, count) {
    const Quad numerator = HERE(VIEW_OF(numerators)), denominator = HERE(VIEW_OF(denominators));
    const Quad y = HERE(VIEW_OF(ys)), xent = HERE(VIEW_OF(xents));
    Quad deriv, xent_deriv;
    FOR_QUAD(k) {
      square += k < count ? Square(y.v[k]) : 0.0f;
      dot_product += k < count ? numerator.v[k] * xent.v[k] : 0.0f;
      deriv.v[k] = ChainDerivative(numerator.v[k], denominator.v[k], y.v[k], AT(weights, row, 0),
                                   AT(weights, row, 1), AT(weights, row, 2), limit);
      xent_deriv.v[k] = AddScaled(numerator.v[k], AT(weights, row, 0), xent_scale, 0.0f);
    }
    store(VIEW_OF(out), row, col, count, deriv);
    if (PRESENT(xent_derivs)) store(VIEW_OF(xent_derivs), row, col, count, xent_deriv);
  }
  square = across_lanes(SUM, square, scratch);
  dot_product = across_lanes(SUM, dot_product, scratch);
  if (!IS_ROW_LEADER) return;
  AT(squares, row, 0) = square;
  if (PRESENT(xent_dots)) AT(xent_dots, row, 0) = dot_product;
}
