// HCLG: a grammar with its words replaced by phones, and those by their HMMs in context.
#pragma once

#include <set>

#include "lang/expansion.h"

namespace jebena {

// LG, deterministic and minimal. The lexicon must have disambiguators, which stay.
Wfst SpellGrammar(const Wfst& lexicon, const Wfst& grammar);

// From that, the graph whose input labels are transition ids or epsilons.
Wfst MakeDecodingGraph(Wfst spelled, const std::set<int>& disambiguators, const Tree& tree,
                       const TransitionModel& model, const TransitionScales& scales);

}  // namespace jebena
