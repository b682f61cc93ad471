// Minibatches of mixed lengths are padded to the next of a few lengths, so that they share plans
// and CUDA graphs.
#pragma once

#include <span>

#include "nnet/plan/sequence-request.h"

namespace jebena {

// The least bucket that holds so many frames. Each is an eighth longer than the one before.
int BucketOf(int frames);

// A sequence that has the rows of all these, and goes on to the end of their bucket.
SequenceRequest PaddedToBucket(std::span<const SequenceRequest> sequences);

}  // namespace jebena
