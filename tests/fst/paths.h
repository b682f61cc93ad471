// Small random graphs, and their paths by enumeration.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "base/random.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {

// Inputs and outputs, without epsilons.
using Strings = std::pair<std::vector<int>, std::vector<int>>;
using Costs = std::map<Strings, double>;

inline void AddPath(Costs& costs, const Strings& strings, double cost, Semiring semiring) {
  const auto [found, is_new] = costs.emplace(strings, cost);
  if (is_new) return;
  double& sum = found->second;
  sum = semiring == Semiring::kLog ? -std::log(std::exp(-sum) + std::exp(-cost))
                                   : std::min(sum, cost);
}

// Those of at most `max_inputs` labels. Every cycle must have an input.
inline Costs Paths(const Wfst& graph, Semiring semiring = Semiring::kLog, int max_inputs = 6) {
  struct Prefix {
    int state;
    Strings strings;
    double cost;
  };
  Costs costs;
  std::vector<Prefix> open;
  if (!graph.empty()) open.push_back({graph.start, {}, 0});
  while (!open.empty()) {
    const Prefix prefix = std::move(open.back());
    open.pop_back();
    const Wfst::State& state = graph.states[prefix.state];
    if (state.is_final()) AddPath(costs, prefix.strings, prefix.cost + state.final_cost, semiring);
    for (const Wfst::Arc& arc : state.arcs) {
      Prefix next{arc.to, prefix.strings, prefix.cost + arc.cost};
      if (arc.input != kEpsilon) next.strings.first.push_back(arc.input);
      if (arc.output != kEpsilon) next.strings.second.push_back(arc.output);
      if (Size(next.strings.first) <= max_inputs) open.push_back(std::move(next));
    }
  }
  return costs;
}

inline void ExpectSame(const Costs& actual, const Costs& expected, double tolerance = 1e-4) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [strings, cost] : expected) {
    ASSERT_TRUE(actual.contains(strings)) << testing::PrintToString(strings);
    EXPECT_NEAR(actual.at(strings), cost, tolerance);
  }
}

// Acyclic, with epsilons, dead ends, and labels and costs that often repeat.
inline Wfst RandomGraph(Random& random, int num_states = 6, int max_label = 2) {
  Wfst graph{.start = 0, .states = std::vector<Wfst::State>(num_states)};
  const auto cost = [&] { return 0.5F * static_cast<float>(random.Integer(0, 2)); };
  for (int from = 0; from < num_states; ++from) {
    if (random.Chance(0.5)) graph.states[from].final_cost = cost();
    for (int left = from + 1 < num_states ? random.Integer(1, 3) : 0; left > 0; --left) {
      graph.states[from].arcs.push_back({random.Integer(0, max_label), random.Integer(0, 1), cost(),
                                         random.Integer(from + 1, num_states - 1)});
    }
  }
  return graph;
}

}  // namespace jebena
