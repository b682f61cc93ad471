#include "decode/rescoring/rescore.h"

#include "decode/determinize.h"
#include "decode/lattice-paths.h"

namespace jebena {
namespace {

Lattice Composed(const Lattice& lattice, WordScorer& model, float scale) {
  PairNumbering states;
  const WordScorer::Step start = model.Restart();
  Lattice result{.start = states.Number({lattice.start, start.state})};
  for (int number = 0; number < states.size(); ++number) {
    const auto [from, history] = states.KeyOf(number);
    const Lattice::State& old = lattice.states[from];
    Lattice::State& state = result.states.emplace_back();
    for (Lattice::Arc arc : old.arcs) {
      const std::optional<WordScorer::Step> step =
          arc.word == kEpsilon ? WordScorer::Step{history, 0} : model.Advance(history, arc.word);
      if (!step) continue;
      arc.weight.graph += scale * step->cost;
      arc.to = states.Number({arc.to, step->state});
      state.arcs.push_back(std::move(arc));
    }
    if (!old.is_final()) continue;
    if (const float cost = model.FinalCost(history); cost != kInfiniteCost) {
      state.final_weight.emplace(*old.final_weight).graph += scale * (start.cost + cost);
    }
  }
  return result;
}

}  // namespace

Lattice Rescored(const Lattice& lattice, WordScorer& model, float scale) {
  if (scale == 0 || lattice.empty()) return lattice;
  TopologicalOrder(lattice);  // Composition with a cycle would not end.
  const Lattice composed = Pruned(Composed(lattice, model, scale), kInfiniteCost);
  if (composed.empty()) return {};
  return Determinize(RawLattice::From(composed, {.graph = 1 / scale}), kInfiniteCost, {}).lattice;
}

}  // namespace jebena
