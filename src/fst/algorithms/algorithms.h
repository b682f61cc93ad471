// The general algorithms on graphs. Many are OpenFst's, whose templates are compiled here alone.
// Those that a large decoding graph goes through work in its own memory, if it is moved in.
// Results are connected: every state lies on a path from the start to a final state.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fst/wfst.h"

namespace jebena {

// Of two paths with the same labels, the better one stays (tropical), or their probabilities add.
enum class Semiring { kTropical, kLog };

// Keeps the order of the states. Arcs of infinite cost go too.
Wfst Connect(Wfst graph);

// Gives each state its new number, or with kNoState removes it and the arcs into it. The numbers
// must first occur in rising order from 0. Of the states that share one, the first stays.
void Renumber(Wfst& graph, const std::vector<int>& numbers);

Wfst Reverse(const Wfst& graph);

enum class Side { kInput, kOutput };

// A graph with its arcs sorted by one side, for composition. Any Wfst converts; keep one that is
// used often.
template <Side kSide>
struct ArcSortedWfst {
  ArcSortedWfst(const Wfst& graph);  // NOLINT(google-explicit-constructor)

  struct Arcs;
  std::shared_ptr<const Arcs> arcs;
};

Wfst Compose(const ArcSortedWfst<Side::kOutput>& left, const ArcSortedWfst<Side::kInput>& right);

// Removes the arcs that have epsilon on both sides.
Wfst RemoveEpsilons(const Wfst& graph, Semiring semiring);

// In the tropical semiring. An epsilon counts as a label. Nothing if the result would have more
// than `max_states`.
std::optional<Wfst> DeterminizeAcceptor(const Wfst& acceptor, int max_states);

// Makes the input side deterministic, in the log semiring, by delaying outputs. An epsilon counts
// as a label. Throws if some input has two outputs.
Wfst DeterminizeTransducer(Wfst graph);

// Merges equivalent states, with the labels and cost of an arc encoded as one symbol. Costs are
// first rounded to multiples of `delta`, and are not pushed. The graph must be connected, but need
// not be deterministic: every path stays, so the result holds in both semirings.
Wfst MinimizeEncoded(Wfst graph, float delta = 1.0F / 1024);

// Weight pushing in the tropical semiring: the best path from every state but the start costs 0.
Wfst PushWeights(const Wfst& graph);

// As Kaldi's fstpushspecial: every state's probabilities, the final one included, get the same
// sum, which need not be 1. The graph must be connected.
Wfst PushSpecial(Wfst graph);

}  // namespace jebena
