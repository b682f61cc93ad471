#include "decode/search/raw-lattice.h"

#include <algorithm>

namespace jebena {

RawLattice RawLattice::BestPath() const {
  RawLattice path{.frames = frames, .is_partial = is_partial};
  for (int state = 0; state != last_state();) {
    Arc& arc = path.arcs.emplace_back(std::ranges::min(ArcsOf(state), {}, &Arc::extra_cost));
    state = std::exchange(arc.to, Size(path.arcs));
    path.first_arcs.push_back(Size(path.arcs));
  }
  path.first_arcs.push_back(Size(path.arcs));
  return path;
}

Lattice RawLattice::ToLattice() const {
  Lattice lattice{0, std::vector<Lattice::State>(last_state())};
  for (int state = 0; state < last_state(); ++state) {
    for (const Arc& arc : ArcsOf(state)) {
      Lattice::Weight weight{arc.graph, arc.acoustic};
      if (arc.id != kEpsilon) weight.ids = {arc.id};
      if (arc.to == last_state()) {  // Such an arc has no labels.
        lattice.states[state].final_weight = std::move(weight);
      } else {
        lattice.states[state].arcs.push_back({arc.word, std::move(weight), arc.to});
      }
    }
  }
  return lattice;
}

}  // namespace jebena
