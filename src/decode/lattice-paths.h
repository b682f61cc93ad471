// Chooses among the paths of a lattice. The results have the costs of the lattice, unscaled.
#pragma once

#include <vector>

#include "base/options.h"
#include "base/random.h"
#include "decode/lattice.h"

namespace jebena {

// What a path costs.
struct PathScales {
  void Bind(Options& options);
  // Takes --inv-acoustic-scale into account.
  void SetInverseAcoustic(float inverse);
  void RequireNonZero() const;

  [[nodiscard]] double CostOf(const Lattice::Weight& weight) const {
    return double{graph} * weight.graph + double{acoustic} * weight.acoustic;
  }
  [[nodiscard]] double CostOf(const Lattice::Arc& arc) const {
    return CostOf(arc.weight) + (arc.word != kEpsilon ? word_penalty : 0);
  }

  float graph = 1;
  float acoustic = 1;
  float word_penalty = 0;
};

// For each state, the cost of the best path from there to the end.
std::vector<double> BackwardCosts(const Lattice& lattice, const PathScales& scales);

// Lattices of one path each, the best first. A lattice without a path is an ItemError.
std::vector<Lattice> BestPaths(const Lattice& lattice, int count, const PathScales& scales);
// It chooses uniformly at each state. Its costs are 0.
Lattice RandomPath(const Lattice& lattice, Random& random);

// Keeps the arcs and final weights of the paths within `beam` of the best.
Lattice Pruned(Lattice lattice, double beam, const PathScales& scales = {});

struct LinearPath {
  // Throws an ItemError unless the lattice is one path.
  static LinearPath Of(const Lattice& lattice);

  // As Kaldi's n-best lists have it: what has no word joins the word before it.
  [[nodiscard]] Lattice JoinedToWords() const;

  std::vector<Lattice::Arc> arcs;
  Lattice::Weight final_weight;
};

}  // namespace jebena
