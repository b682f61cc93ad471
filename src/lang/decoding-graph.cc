#include "lang/decoding-graph.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

// Copies spare the decoder an epsilon, but those of many arcs would swell a large graph.
constexpr int kMaxCopiedArcs = 2;

void LogSize(std::string_view stage, const Wfst& graph) {
  Log("{} has {} states and {} arcs", stage, graph.states.size(), graph.NumArcs());
}

bool IsDeterministic(const Wfst& graph) {
  std::vector<int> inputs;
  for (const Wfst::State& state : graph.states) {
    inputs.clear();
    for (const Wfst::Arc& arc : state.arcs) inputs.push_back(arc.input);
    std::sort(inputs.begin(), inputs.end());
    if (std::adjacent_find(inputs.begin(), inputs.end()) != inputs.end()) return false;
  }
  return true;
}

// Joins an arc to the next, where that is the only way on and has no input. The graph cannot grow.
void BypassEpsilons(Wfst& graph) {
  for (Wfst::State& state : graph.states) {
    for (Wfst::Arc& arc : state.arcs) {
      while (!graph.states[arc.to].is_final() && graph.states[arc.to].arcs.size() == 1) {
        const Wfst::Arc next = graph.states[arc.to].arcs.front();
        if (next.input != kEpsilon || (arc.output != kEpsilon && next.output != kEpsilon)) break;
        arc = {arc.input, std::max(arc.output, next.output), arc.cost + next.cost, next.to};
      }
    }
  }
}

}  // namespace

// Here and below, each stage takes the place of the last, since one alone can be gigabytes.
Wfst MakeLg(const Wfst& lexicon, Wfst grammar) {
  LogSize("G", grammar);
  Wfst graph = Compose(RemoveEpsilons(lexicon, Semiring::kLog), std::exchange(grammar, {}));
  Require(!graph.empty(), "it can spell no sentence of the grammar");
  try {
    graph = DeterminizeTransducer(std::move(graph));
  } catch (const Error& error) {
    throw Error("some words sound alike, and lack disambiguation symbols ({})", error.what());
  }
  graph = MinimizeEncoded(std::move(graph));
  graph = PushSpecial(std::move(graph));
  LogSize("LG", graph);
  return graph;
}

Wfst MakeDecodingGraph(Wfst lg, const std::set<int>& disambig_symbols, const Tree& tree,
                       const TransitionModel& model, const TransitionScales& scales) {
  Wfst graph = ExpandWithoutSelfLoops(std::exchange(lg, {}), tree, model, scales.transition,
                                      disambig_symbols);
  if (!IsDeterministic(graph))
    graph = DeterminizeTransducer(std::move(graph));  // As with right context.
  ForEachArc(graph, [&](Wfst::Arc& arc) {
    if (arc.input > model.num_ids()) arc.input = kEpsilon;
  });
  BypassEpsilons(graph);
  graph = Connect(std::move(graph));
  graph = MinimizeEncoded(std::move(graph));
  graph = AddSelfLoops(graph, model, scales.self_loop, kMaxCopiedArcs);
  LogSize("HCLG", graph);
  return graph;
}

}  // namespace jebena
