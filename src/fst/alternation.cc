#include "fst/alternation.h"

#include <array>
#include <cmath>

#include "fst/numbering.h"

namespace jebena {
namespace {

// The states that the start leads to without an input, itself first.
Numbering<int> StartClosure(const FlatWfst& graph) {
  Numbering<int> states;
  states.Number(graph.start);
  for (int i = 0; i < states.size(); ++i) {
    for (const Wfst::Arc& arc : graph.ArcsOf(states.KeyOf(i))) {
      if (arc.input == kEpsilon) states.Number(arc.to);
    }
  }
  return states;
}

// One of the graphs. A copy of its start's closure follows its own states. That has no final
// state, so a path that enters there cannot leave without an input.
struct Part {
  Part(const FlatWfst& graph_in, int first_state_in, double probability)
      : graph(graph_in),
        closure(StartClosure(graph)),
        first_state(first_state_in),
        entry(first_state + graph.num_states()),
        cost(static_cast<float>(-std::log(probability))) {}

  void AppendTo(FlatWfst& result, const Part& other) {
    for (int state = 0; state < graph.num_states(); ++state) {
      const float final_cost = graph.final_costs[state];
      if (final_cost != kInfiniteCost) {
        result.arcs.push_back({.cost = final_cost + other.cost, .to = other.entry});
      }
      for (const Wfst::Arc& arc : graph.ArcsOf(state))
        result.arcs.emplace_back(arc).to += first_state;
      result.EndState(final_cost);
    }
    for (int copy = 0; copy < closure.size(); ++copy) {
      for (const Wfst::Arc& arc : graph.ArcsOf(closure.KeyOf(copy))) {
        result.arcs.emplace_back(arc).to =
            arc.input == kEpsilon ? entry + closure.Number(arc.to) : first_state + arc.to;
      }
      result.EndState(kInfiniteCost);
    }
  }

  const FlatWfst& graph;
  Numbering<int> closure;
  int first_state;
  int entry;
  float cost;
};

}  // namespace

FlatWfst Alternation(const FlatWfst& first, const FlatWfst& second, double probability) {
  Part a(first, 1, 1 - probability);
  Part b(second, a.entry + a.closure.size(), probability);
  FlatWfst result{.start = 0};
  result.arcs.reserve(first.arcs.size() + first.arcs.size() / 8 + 2 * second.arcs.size());
  for (const Part* part : {&a, &b}) {
    result.arcs.push_back({.cost = part->cost, .to = part->first_state + part->graph.start});
  }
  result.EndState(kInfiniteCost);
  a.AppendTo(result, b);
  b.AppendTo(result, a);
  return result;
}

}  // namespace jebena
