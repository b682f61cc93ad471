// Minibatches of mixed lengths are padded to the next of a few lengths, so that they share plans
// and CUDA graphs.
#pragma once

#include <optional>
#include <span>

#include "nnet/computer/request.h"
#include "nnet/plan/dataflow.h"
#include "nnet/plan/sequence-request.h"

namespace jebena {

// The least bucket that holds so many frames. Each is an eighth longer than the one before.
int BucketOf(int frames);

// Whether padding can save planning, and leaves the results as they are.
bool TakesBuckets(const Dataflow& flow, const Request& request);

// A sequence that has the rows of all these, and goes on to the end of their bucket. Nothing if
// their times are too sparse for that.
std::optional<SequenceRequest> PaddedToBucket(std::span<const SequenceRequest> sequences);

}  // namespace jebena
