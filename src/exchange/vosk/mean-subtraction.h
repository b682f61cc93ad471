// Vosk cannot subtract a sliding mean from the features, so the network must, with Kaldi's
// components alone.
//
// Around an utterance Vosk repeats the first and the last frame, which must not count. With dither
// no real frame equals the one before it, so a frame counts if it differs. There is no division
// either: normalising the vector (ε sum, count) to unit length gives (ε mean, 1), to within ε².
#pragma once

#include "nnet/network/network.h"

namespace jebena {

// The mean is of the frames from `left` before each to `right` after it.
void PrependMeanSubtraction(Network& network, int left, int right);

}  // namespace jebena
