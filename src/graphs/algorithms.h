// The general algorithms on graphs. They are OpenFst's, whose templates are compiled here alone.
// Results are trim: every state lies on a path from the start to a final state.
#pragma once

#include <optional>

#include "wfst/wfst.h"

namespace jebena {

// What becomes of two paths with the same labels: the better one stays, or their probabilities add.
enum class Semiring { kTropical, kLog };

// Keeps the order of the states.
Wfst Trim(const Wfst& graph);

Wfst Reverse(const Wfst& graph);

// Neither needs to be sorted.
Wfst Compose(const Wfst& left, const Wfst& right);

// Removes the arcs that have epsilon on both sides.
Wfst RemoveEpsilons(const Wfst& graph, Semiring semiring);

// An epsilon counts as a label. Nothing if the result would have more than `max_states`.
std::optional<Wfst> Determinize(const Wfst& graph, Semiring semiring, int max_states);

// Merges states with the same future, in which labels and cost count as one symbol. Costs are first
// rounded to multiples of `delta`, and are not pushed. The graph need not be deterministic.
Wfst Minimize(const Wfst& graph, float delta = 1.0F / 1024);

// Moves costs towards the start, until the best way on from every other state costs 0.
Wfst PushToStart(const Wfst& graph);

// Moves costs until all states have the same outgoing mass, final probability included.
Wfst EqualizeMass(const Wfst& graph);

}  // namespace jebena
