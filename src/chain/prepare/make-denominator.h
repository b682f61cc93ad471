// den.fst and normalization.fst, from a phone language model. Both are acceptors of pdf + 1,
// without epsilons.
#pragma once

#include "fst/wfst.h"
#include "hmm/transition-model.h"
#include "hmm/tree.h"

namespace jebena {

// The model's expansion to HMMs, minimised, since every arc costs time on every frame of training.
// States with more arcs come first.
Wfst MakeDenominator(const Wfst& phone_lm, const Tree& tree, const TransitionModel& model);

// The denominator as training sees it: it starts from the initial probabilities, and may end
// anywhere at no cost.
Wfst MakeNormalization(const Wfst& denominator);

}  // namespace jebena
