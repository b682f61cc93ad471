// Does the work of composing with C and H: each phone gets its context, and is replaced by its HMM.
// Self-loops are reordered: they follow the forward transition of their state.
#pragma once

#include <limits>
#include <set>

#include "fst/wfst.h"
#include "hmm/transition-costs.h"
#include "hmm/tree.h"

namespace jebena {

// The input labels of `phones` are phones or epsilons, and those of the result transition ids or
// epsilons. Output labels and costs carry over. The result is connected, but not determinised.
Wfst ExpandPhones(const Wfst& phones, const Tree& tree, const TransitionModel& model,
                  const TransitionScales& scales);

// The same without self-loops, for a connected graph. Each of the `disambig_symbols` among the
// input labels stays one, raised by the number of transition ids.
Wfst ExpandWithoutSelfLoops(const Wfst& phones, const Tree& tree, const TransitionModel& model,
                            float transition_scale, const std::set<int>& disambig_symbols = {});

// Adds self-loops to a graph whose input labels are the other transition ids. States are split
// until all arcs into one belong to one tuple. The parts of a state with more than
// `max_copied_arcs` arcs share them, through an epsilon.
Wfst AddSelfLoops(const Wfst& graph, const TransitionModel& model, float self_loop_scale,
                  int max_copied_arcs = std::numeric_limits<int>::max());

}  // namespace jebena
