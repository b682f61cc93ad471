// Small steps between graphs of transition ids and acceptors of pdf + 1.
#pragma once

#include <string_view>

#include "fst/wfst.h"
#include "hmm/transition-model.h"
#include "hmm/tree.h"

namespace jebena {

// Throws if the model is plainly not made for the tree.
TransitionModel ReadModelOf(const Tree& tree, std::string_view file);

// The acceptor of the input labels, without epsilons.
Wfst InputAcceptor(Wfst graph);

// Turns the transition ids of an acceptor into pdf + 1.
void MapToPdfs(Wfst& acceptor, const TransitionModel& model);

// The arcs of the shortest path of a connected acceptor without epsilons. Throws an ItemError if it
// has no arcs.
int MinFrames(const Wfst& acceptor);
// Throws an ItemError if that is more than `frames`.
void RequireFits(const Wfst& acceptor, int frames);

// By label, then by end, then by cost.
void SortArcs(Wfst::State& state);

}  // namespace jebena
