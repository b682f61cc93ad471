// HCLG: the composition of HMMs, phonetic context, lexicon and grammar.
#pragma once

#include <set>

#include "lang/expansion.h"

namespace jebena {

// LG, deterministic and minimal. The lexicon must have disambiguation symbols, which stay.
Wfst MakeLg(const Wfst& lexicon, Wfst grammar);

// HCLG, the graph whose input labels are transition ids or epsilons.
Wfst MakeDecodingGraph(Wfst lg, const std::set<int>& disambig_symbols, const Tree& tree,
                       const TransitionModel& model, const TransitionScales& scales);

}  // namespace jebena
