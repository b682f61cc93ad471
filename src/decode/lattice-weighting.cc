#include "decode/lattice-weighting.h"

#include <cmath>

namespace jebena {

void LatticeWeighting::Validate() const {
  for (const float value :
       {graph_scale, acoustic_scale, acoustic_to_graph, graph_to_acoustic, word_penalty}) {
    Require(std::isfinite(value), "scales and penalties must be finite, found {}", value);
  }
}

void LatticeWeighting::Apply(Lattice& lattice) const {
  const auto scale = [&](Lattice::Weight& weight) {
    if (weight.cost() == kInfiniteCost) return;  // Times 0 it would be NaN.
    const double graph = weight.graph;
    const double acoustic = weight.acoustic;
    weight.graph = static_cast<float>(graph_scale * graph + acoustic_to_graph * acoustic);
    weight.acoustic = static_cast<float>(graph_to_acoustic * graph + acoustic_scale * acoustic);
  };
  for (Lattice::State& state : lattice.states) {
    if (state.is_final()) scale(*state.final_weight);
    for (Lattice::Arc& arc : state.arcs) {
      scale(arc.weight);
      if (arc.word != kEpsilon) arc.weight.graph += word_penalty;
    }
  }
}

}  // namespace jebena
