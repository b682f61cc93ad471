// A frozen layer computes the same bits after training as before. Kaldi's format has no mark for
// it, so it is told by its settings: a learning rate factor of 0, and test mode.
#pragma once

#include <string_view>

#include "nnet/network/network.h"

namespace jebena {

bool IsInTestMode(const Component& component);

// These act on the components that match `pattern`.
void Freeze(Network& network, std::string_view pattern);
void Thaw(Network& network, std::string_view pattern);

// As Scale(), but frozen components stay as they are.
void Shrink(Network& network, float factor);

// Takes batch-norm out of the test mode that --prepare-for-test gives to a whole network. It stays
// in the layers that are frozen, and in a network that has it only in some.
void ResumeBatchNormTraining(Network& network);

}  // namespace jebena
