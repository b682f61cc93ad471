// Makes one channel that has the speech wherever it is.
//
// An average would halve speech that is in one channel, cancel channels in opposite phase, and
// comb-filter two microphones that are a little apart. So the strongest channel is taken as it is,
// and another is added only if it has sound that the mix lacks, as the far side of a call has.
// That is judged on mel spectrograms, which are blind to polarity and to short delays.
#pragma once

#include "feat/wave.h"

namespace jebena {

// Several channels are never summed beyond the range of 16 bits: such a sum is scaled down.
Wave MixChannels(const Wave& wave);

}  // namespace jebena
