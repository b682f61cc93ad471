// A graph with all its arcs in one array, state after state. For a large graph that will not change
// this takes half the memory of a Wfst, and far less time to read.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fst/wfst.h"
#include "io/codec.h"

namespace jebena {

struct FlatWfst {
  static FlatWfst From(const Wfst& graph);
  [[nodiscard]] Wfst Unflattened() const;

  [[nodiscard]] int num_states() const { return Size(final_costs); }
  [[nodiscard]] float FinalCostOf(int state) const { return final_costs[state]; }
  [[nodiscard]] std::span<const Wfst::Arc> ArcsOf(int state) const {
    return {arcs.begin() + first_arcs[state], arcs.begin() + first_arcs[state + 1]};
  }

  // Of a graph that is sorted by input.
  [[nodiscard]] std::span<const Wfst::Arc> ArcsWith(int state, int input) const;

  // Adds a state, whose arcs are the next `count` of the array.
  void AddState(float final_cost, int64_t count);
  // The same for all arcs that no state has yet.
  void EndState(float final_cost) { AddState(final_cost, std::ssize(arcs) - first_arcs.back()); }

  // By `label`, which is Wfst::Arc::input or Wfst::Arc::output.
  void SortArcs(int Wfst::Arc::*label);
  void RemoveArcs(const std::function<bool(const Wfst::Arc&)>& is_unwanted);

  int start = Wfst::kNoState;
  std::vector<float> final_costs;
  std::vector<int> first_arcs = {0};  // Per state, and one more.
  std::vector<Wfst::Arc> arcs;
};

// For each state, the most arcs without an input label that lead to it in a row. Throws if such
// arcs form a cycle.
std::vector<int> EpsilonDepths(const FlatWfst& graph);

// It reads what Codec<Wfst> does.
template <>
struct Codec<FlatWfst> {
  static constexpr bool kUnmarked = true;
  static FlatWfst Read(Reader& reader);
};

}  // namespace jebena
