// A graph with all its arcs in one array, state after state. For a large graph that will not change
// this takes half the memory of a Wfst, and far less time to read.
#pragma once

#include <span>
#include <vector>

#include "fst/wfst.h"
#include "io/codec.h"

namespace jebena {

struct FlatWfst {
  static FlatWfst From(const Wfst& graph);
  [[nodiscard]] Wfst Unflattened() const;

  [[nodiscard]] int num_states() const { return Size(final_costs); }
  [[nodiscard]] std::span<const Wfst::Arc> ArcsOf(int state) const {
    return {arcs.begin() + first_arcs[state], arcs.begin() + first_arcs[state + 1]};
  }

  // Adds a state, whose arcs are the next `count` of the array.
  void AddState(float final_cost, int64_t count);

  int start = Wfst::kNoState;
  std::vector<float> final_costs;
  std::vector<int> first_arcs = {0};  // Per state, and one more.
  std::vector<Wfst::Arc> arcs;
};

// It reads what Codec<Wfst> does.
template <>
struct Codec<FlatWfst> {
  static constexpr bool kUnmarked = true;
  static FlatWfst Read(Reader& reader);
};

}  // namespace jebena
