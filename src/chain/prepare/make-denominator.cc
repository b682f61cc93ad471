#include "chain/prepare/make-denominator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "chain/examples/initial-probabilities.h"
#include "chain/prepare/pdf-graph.h"
#include "fst/algorithms/algorithms.h"
#include "lang/expansion.h"

namespace jebena {
namespace {

// Minimises the reversed graph and the graph in turn. Costs are quantised to about 0.01.
Wfst MinimizeBothDirections(Wfst graph) {
  constexpr int kRounds = 3;
  constexpr float kDelta = 10.0F / 1024;
  for (int pass = 0; pass < 2 * kRounds; ++pass) {
    graph = MinimizeEncoded(PushSpecial(Reverse(graph)), kDelta);
  }
  return PushSpecial(RemoveEpsilons(graph, Semiring::kLog));
}

Wfst SortStatesByOutDegree(const Wfst& graph) {
  std::vector<int> order(graph.states.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int state) { return -Size(graph.states[state].arcs); });
  return StateSort(graph, order);
}

}  // namespace

Wfst MakeDenominator(const Wfst& phone_lm, const Tree& tree, const TransitionModel& model) {
  Wfst graph = InputAcceptor(ExpandPhones(phone_lm, tree, model, {}));
  Require(!graph.empty() && !graph.states[graph.start].arcs.empty(), "it accepts no phones");
  MapToPdfs(graph, model);
  return SortStatesByOutDegree(MinimizeBothDirections(std::move(graph)));
}

Wfst MakeNormalization(const Wfst& denominator) {
  const std::vector<float> initial = InitialProbabilities(denominator);
  Wfst::State start{.final_cost = -std::log(*std::max_element(initial.begin(), initial.end()))};
  Wfst graph = denominator;
  for (int state = 0; state < Size(initial); ++state) {
    graph.states[state].final_cost = 0;
    SortArcs(graph.states[state]);
    if (initial[state] == 0) continue;
    for (const Wfst::Arc& arc : graph.states[state].arcs) {
      start.arcs.emplace_back(arc).cost -= std::log(initial[state]);
    }
  }
  // As in Kaldi's files, only the best of parallel arcs stays.
  SortArcs(start);
  const auto parallel = [](const Wfst::Arc& a, const Wfst::Arc& b) {
    return a.input == b.input && a.to == b.to;
  };
  start.arcs.erase(std::unique(start.arcs.begin(), start.arcs.end(), parallel), start.arcs.end());
  graph.start = Size(graph.states);
  graph.states.push_back(std::move(start));
  return Connect(graph);
}

}  // namespace jebena
