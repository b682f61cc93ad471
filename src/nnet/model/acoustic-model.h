// An acoustic model (.mdl): a transition model, a network whose outputs are its pdfs, and priors.
#pragma once

#include <string_view>

#include "hmm/transition-model.h"
#include "nnet/network/network.h"

namespace jebena {

struct AcousticModel {
  TransitionModel transitions;
  Network network;
  Vector priors;  // Probabilities: one per output, or none.
};

// These take extended file names.
AcousticModel ReadAcousticModel(std::string_view name);
void WriteAcousticModel(std::string_view name, const AcousticModel& model, Encoding encoding);

// The dim of the node `output`. Throws unless the network can be that of an acoustic model.
int AcousticDim(const Network& network);

// For after the network has changed: drops priors that no longer fit it, and warns if the
// transition model does not.
void AdaptToNetwork(AcousticModel& model);

// Makes the priors proportional to `counts`.
void SetPriors(AcousticModel& model, const DoubleVector& counts);

}  // namespace jebena
