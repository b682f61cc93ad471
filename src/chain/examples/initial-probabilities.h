// A chunk may begin anywhere in an utterance, so the denominator starts in every state at once.
#pragma once

#include <vector>

#include "fst/wfst.h"

namespace jebena {

// The probability of each state, averaged over the first 100 steps of the Markov chain from the
// start. Throws if the graph has no path of that length.
std::vector<float> InitialProbabilities(const Wfst& denominator);

}  // namespace jebena
