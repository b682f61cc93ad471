#pragma once

#include <cstdint>

#include "examples/chunker.h"
#include "feat/augment/augmenter.h"

namespace jebena {

// Whether an example varies from one epoch to the next, or is as it was stored.
enum class Variation { kAugmented, kPlain };

// One pass's turn of one utterance.
struct Visit {
  int utterance = 0;
  int pass = 0;
  uint64_t seed = 0;  // Of this utterance, for the whole training.
  Variation variation = Variation::kAugmented;
};

// One example, before anything is read: all that the sampler needs to know, and the loader to make
// it. Augmentation draws its timing first, so that the sampler can sort by length without the
// audio.
struct Draw {
  int utterance = 0;
  uint64_t seed = 0;  // Of this example, in this pass.
  Variation variation = Variation::kAugmented;
  FrameChunk chunk;   // Its place among the utterance's frames, without context.
  ClipTiming timing;  // Only of audio.
};

}  // namespace jebena
