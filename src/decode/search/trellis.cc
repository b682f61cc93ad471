#include "decode/search/trellis.h"

#include <algorithm>

namespace jebena {

Trellis Trellis::BestPath() const {
  Trellis path{.frames = frames, .is_partial = is_partial};
  for (int node = 0; node != last_node();) {
    const std::span<const Arc> choices = ArcsOf(node);
    Arc& arc = path.arcs.emplace_back(
        *std::min_element(choices.begin(), choices.end(),
                          [](const Arc& a, const Arc& b) { return a.loss < b.loss; }));
    node = std::exchange(arc.to, Size(path.arcs));
    path.first_arcs.push_back(Size(path.arcs));
  }
  path.first_arcs.push_back(Size(path.arcs));
  return path;
}

Lattice Trellis::ToLattice() const {
  Lattice lattice{0, std::vector<Lattice::State>(last_node())};
  for (int node = 0; node < last_node(); ++node) {
    for (const Arc& arc : ArcsOf(node)) {
      Lattice::Weight weight{arc.graph, arc.acoustic};
      if (arc.id != kEpsilon) weight.ids = {arc.id};
      if (arc.to == last_node()) {  // Such an arc has no labels.
        lattice.states[node].final_weight = std::move(weight);
      } else {
        lattice.states[node].arcs.push_back({arc.word, std::move(weight), arc.to});
      }
    }
  }
  return lattice;
}

}  // namespace jebena
