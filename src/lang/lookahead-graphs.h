// The two halves of a decoding graph that a recognizer composes as it searches.
#pragma once

#include "fst/flat-wfst.h"
#include "hmm/transition-model.h"
#include "lang/lexicon-graph.h"

namespace jebena {

// HCL, which takes any sequence of words. The phones must be position-dependent. A word's label and
// the cost of its pronunciation come as soon as they are certain, and homophones share their
// phones.
FlatWfst MakeHcl(std::vector<LexiconEntry> lexicon, const Tree& tree, const TransitionModel& model);

struct LookaheadGraphs {
  FlatWfst hcl;
  FlatWfst grammar;  // An acceptor, whose back-off arcs are epsilons.
  SymbolTable words;
};

// Numbers the words anew, as look-ahead needs, and sorts the arcs. Words that HCL lacks are left
// out.
LookaheadGraphs Relabelled(LookaheadGraphs graphs);

}  // namespace jebena
