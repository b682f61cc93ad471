// Linear interpolation of two back-off models into one. It has the n-grams of both, each with
//
//   P = (1 - weight) P_base + weight P_added
//
// and back-off weights that make the probabilities after each history sum to 1.
#pragma once

#include "lang/ngram-model.h"

namespace jebena {

// Throws unless the weight lies between 0 and 1.
void RequireMixtureWeight(std::string_view option, double weight);

NgramModel MixNgrams(NgramModel base, const NgramModel& added, double weight);

}  // namespace jebena
