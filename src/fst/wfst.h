// A weighted finite-state transducer, as a plain value. Programs that only read, write or walk
// graphs need no more than this, and so neither compile nor load OpenFst. The code that does
// compile OpenFst is C++17, and so is this header.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "base/integers.h"

namespace jebena {

// A cost is -ln of a probability.
inline constexpr float kInfiniteCost = std::numeric_limits<float>::infinity();
inline constexpr int kEpsilon = 0;

struct Wfst {
  static constexpr int kNoState = -1;

  // An acceptor has the same label on both sides.
  struct Arc {
    int input = kEpsilon;
    int output = kEpsilon;
    float cost = 0;
    int to = 0;

    bool operator==(const Arc& other) const {
      return input == other.input && output == other.output && cost == other.cost && to == other.to;
    }
  };

  struct State {
    [[nodiscard]] bool is_final() const { return final_cost != kInfiniteCost; }
    bool operator==(const State& other) const {
      return arcs == other.arcs && final_cost == other.final_cost;
    }

    std::vector<Arc> arcs;
    float final_cost = kInfiniteCost;
  };

  [[nodiscard]] bool empty() const { return start == kNoState; }

  // As in a FlatWfst.
  [[nodiscard]] int num_states() const { return Size(states); }
  [[nodiscard]] float FinalCostOf(int state) const { return states[state].final_cost; }
  [[nodiscard]] const std::vector<Arc>& ArcsOf(int state) const { return states[state].arcs; }

  [[nodiscard]] size_t NumArcs() const {
    size_t count = 0;
    for (const State& state : states) count += state.arcs.size();
    return count;
  }

  int AddState() {
    states.emplace_back();
    return Size(states) - 1;
  }

  bool operator==(const Wfst& other) const {
    return start == other.start && states == other.states;
  }

  int start = kNoState;
  std::vector<State> states;
};

// These templates also take a lattice.
template <class Graph, class Function>
void ForEachArc(Graph& graph, Function visit) {
  for (auto& state : graph.states) {
    for (auto& arc : state.arcs) visit(arc);
  }
}

// The states of `order`, numbered in that order. They include the start, and all that it leads to.
template <class Graph>
Graph StateSort(Graph graph, const std::vector<int>& order) {
  std::vector<int> numbers(graph.states.size());
  for (int number = 0; number < Size(order); ++number) numbers[order[number]] = number;
  Graph sorted{numbers[graph.start], {}};
  for (const int state : order) {
    for (auto& arc : sorted.states.emplace_back(std::move(graph.states[state])).arcs)
      arc.to = numbers[arc.to];
  }
  return sorted;
}

}  // namespace jebena
