// The general algorithms on graphs. Most are OpenFst's, whose templates are compiled here alone.
// Results are trim: every state lies on a path from the start to a final state.
#pragma once

#include <memory>
#include <optional>

#include "fst/wfst.h"

namespace jebena {

// What becomes of two paths with the same labels: the better one stays, or their probabilities add.
enum class Semiring { kTropical, kLog };

// Keeps the order of the states.
Wfst Trim(const Wfst& graph);

Wfst Reverse(const Wfst& graph);

enum class Side { kInput, kOutput };

// A graph made ready to have one side matched. Any Wfst converts; keep one that is used often.
template <Side kSide>
struct SortedWfst {
  SortedWfst(const Wfst& graph);  // NOLINT(google-explicit-constructor)

  struct Arcs;
  std::shared_ptr<const Arcs> arcs;
};

Wfst Compose(const SortedWfst<Side::kOutput>& left, const SortedWfst<Side::kInput>& right);

// Removes the arcs that have epsilon on both sides.
Wfst RemoveEpsilons(const Wfst& graph, Semiring semiring);

// The two labels of an arc count as one symbol, even if they are epsilons. Nothing if the result
// would have more than `max_states`.
std::optional<Wfst> Determinize(const Wfst& graph, Semiring semiring, int max_states);

// Makes the input side deterministic, in the log semiring, by delaying outputs. An epsilon counts
// as a label. Throws if some input has two outputs.
Wfst DeterminizeInput(const Wfst& graph);

// Merges states with the same future, in which labels and cost count as one symbol. Costs are first
// rounded to multiples of `delta`, and are not pushed. The graph must be trim, but need not be
// deterministic: every path stays, so the result holds in both semirings.
Wfst Minimize(const Wfst& graph, float delta = 1.0F / 1024);

// Moves costs towards the start, until the best way on from every other state costs 0.
Wfst PushToStart(const Wfst& graph);

// Moves costs until all states have the same outgoing mass, final probability included. The graph
// must be trim.
Wfst PushSpecial(const Wfst& graph);

}  // namespace jebena
