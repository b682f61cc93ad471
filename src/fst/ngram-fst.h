// OpenFst's type `ngram`: a back-off language model as a succinct tree of its histories (Sorensen
// and Allauzen, Interspeech 2011). After the header it has, with S states, A arcs and F final
// states:
//
//   uint64 S, A, F
//   bits: 1 0, then for each state a 1 per child and a 0     the tree, in level order
//   bits: 0, then for each state a 1 per arc and a 0
//   bits: whether each state is final                        each set of bits fills whole uint64s
//   int32[S + 1] the oldest word of each history, int32[A] the word of each arc
//   float[S + 1] back-off costs, float[F] final costs, float[A + 1] the costs of the arcs
//
// State 0 is the empty history, and 1 the start. A child adds an older word to its parent.
#pragma once

#include "fst/flat-wfst.h"

namespace jebena {

// An acceptor whose back-off arcs are epsilons.
FlatWfst ReadNgramFst(Reader& reader);

}  // namespace jebena
