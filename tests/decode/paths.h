// Every path of a small lattice, one by one, and a model for it.
#pragma once

#include <vector>

#include "decode/best-path.h"
#include "hmm/transition-model.h"

namespace jebena {

// Phone p of 1 to 3 has the self-loop 2p - 1 and the forward transition 2p, each with its own pdf.
inline TransitionModel ThreePhones() {
  const Hmm hmm = {{0, 1, {{0, 0.5}, {1, 0.5}}}, {}};
  return {Topology({hmm}, {{1, 0}, {2, 0}, {3, 0}}),
          {{1, 0, 1, 0}, {2, 0, 3, 2}, {3, 0, 5, 4}},
          Vector(7, -1)};
}

inline std::vector<Path> AllPaths(const Lattice& lattice) {
  std::vector<Path> paths;
  std::vector<std::pair<int, Path>> open;
  if (!lattice.empty()) open.emplace_back(lattice.start, Path());
  while (!open.empty()) {
    const auto [from, path] = std::move(open.back());
    open.pop_back();
    const Lattice::State& state = lattice.states[from];
    if (state.is_final()) paths.emplace_back(path).weight.Extend(*state.final_weight);
    for (const Lattice::Arc& arc : state.arcs) {
      Path& longer = open.emplace_back(arc.to, path).second;
      if (arc.word != kEpsilon) longer.words.push_back(arc.word);
      longer.weight.Extend(arc.weight);
    }
  }
  return paths;
}

}  // namespace jebena
