// The forward-backward passes of chain training. `in` has a row y per frame and a column per pdf.
#pragma once

#include "cudamatrix/ops/common.h"

namespace jebena {

struct GraphArc {
  int from;
  int to;
  int pdf;
  float weight;
};

// Group g is arcs[starts[g]] ... arcs[starts[g + 1] - 1].
struct CuArcGroups {
  Buffer* starts = nullptr;
  Buffer* arcs = nullptr;
};

// Each arc stands three times, so that every sum has one writer.
struct CuGraph {
  CuArcGroups entering;  // By state.
  CuArcGroups leaving;   // By state.
  CuArcGroups emitting;  // By pdf.
  int states = 0;
};

// Sequence s has the frames starts[s] ... starts[s + 1] - 1, and frame f is the row rows[f].
struct CuSequences {
  Buffer* starts = nullptr;
  Buffer* rows = nullptr;
  int count = 0;
  int frames = 0;
  int longest = 0;  // In frames.
};

// The states that a path may be in between two frames, and the emitting groups of their arcs.
struct GraphLayer {
  int first_state;
  int end_state;
  int first_group;
  int end_group;
  int first_value;  // Of its alpha. Layers between checkpoints share theirs: t has that of t mod K.
};

}  // namespace jebena

namespace jebena::op {

// The denominator sees no output beyond this, on either side.
inline constexpr float kChainOutputLimit = 30;

// All sequences go through one graph, whose weights are probabilities and which has an emitting
// group for every pdf. With x = exp(y clamped to the limit) and pi = `initial`, which sums to 1:
//
//   alpha_0 = pi        alpha'_t = alpha_t + leak * pi * sum(alpha_t)
//   alpha_t+1(to) = the sum over arcs of alpha'_t(from) * weight * x_t[pdf]
//
// A sequence's row of `out` becomes ln sum(alpha'_T), and the sum of its first posteriors, which is
// 1 unless floats ran out of range. Its rows of the optional `posteriors` become the derivative of
// that logarithm by ln x.
struct LeakyForwardBackward {
  CuSubMatrix out, posteriors, in, initial;
  CuGraph graph;
  CuSequences sequences;
  float leak = 0;

  [[nodiscard]] bool Fits() const {
    return HasShape(out, sequences.count, 2) && (posteriors.empty() || SameShape(posteriors, in)) &&
           HasShape(initial, 1, graph.states);
  }
};

// Each sequence has its own part of a graph whose weights are logarithms. `layers` has one
// GraphLayer before each of its frames and one after the last, so frame f of sequence s has layer
// f + s. Paths start in the first state of the first layer. The column `out` becomes ln of the sum
// over paths of exp(weights + y + final weight). Where that is finite, its derivative by y goes to
// the optional `posteriors`, which must be zero beforehand.
struct ForwardBackward {
  CuSubMatrix out, posteriors, in, final_weights;
  CuGraph graph;
  CuSequences sequences;
  Buffer* layers = nullptr;
  int values = 0;  // Of alpha, that all layers need together.

  [[nodiscard]] bool Fits() const {
    return HasShape(out, sequences.count, 1) && (posteriors.empty() || SameShape(posteriors, in)) &&
           HasShape(final_weights, 1, graph.states);
  }
};

// Fused. Both passes of LF-MMI, which share nothing that they write, and so can run side by side.
struct ChainForwardBackward {
  ForwardBackward numerator;
  LeakyForwardBackward denominator;

  [[nodiscard]] bool Fits() const { return numerator.Fits() && denominator.Fits(); }
  void Decompose(Backend& backend) const;
};

// Fused. What follows those passes, from the posteriors of both. Each row has the three `weights`
// of Functor::kChainDerivative, of which the first also scales the optional `xent_deriv`.
struct ChainDerivatives {
  CuSubMatrix out;  // The denominator's posteriors, and then the derivative at y.
  CuSubMatrix numerator, y, weights;
  CuSubMatrix squares;  // A column, of y.
  // The cross-entropy output, and the column of its dot products with the numerator's posteriors.
  CuSubMatrix xent, xent_dots, xent_deriv;
  float xent_scale = 0;

  [[nodiscard]] bool Fits() const {
    return SameShape(out, y) && SameShape(numerator, y) && HasShape(weights, y.rows(), 3) &&
           IsColumnFor(squares, y) &&
           (xent.empty() || (SameShape(xent, y) && IsColumnFor(xent_dots, y))) &&
           (xent_deriv.empty() || SameShape(xent_deriv, y));
  }
  void Decompose(Backend& backend) const;
};

}  // namespace jebena::op
