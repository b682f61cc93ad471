// Algorithms on timed graphs: acceptors without epsilons, whose paths all have one length and whose
// states are numbered in order of time. Having no cycles, they need one sweep where OpenFst's
// general ones need several passes.
#pragma once

#include <span>

#include "base/error.h"
#include "chain/prepare/lazy-determinizer.h"
#include "fst/wfst.h"

namespace jebena {

inline constexpr int kMaxChunkStates = 200000;

inline ItemError TooManyStatesError() {
  return ItemError("its graph needs more than {} states", kMaxChunkStates);
}

// The paths from any state of time `first` to any of time `end`. `times` are those of the states.
Wfst CutFrames(const Wfst& graph, std::span<const int> times, int first, int end);

// The minimal deterministic timed graph that has each label sequence of `graph` once, with its best
// cost. With a `filter`, it is the intersection with that. It may be empty. Throws an ItemError if
// it grows too large.
Wfst DeterminizeAndMinimize(Wfst graph, LazyDeterminizer* filter = nullptr);

}  // namespace jebena
