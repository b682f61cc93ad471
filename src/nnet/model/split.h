// Frozen lower layers need to be computed only once. So a network is cut into those, whose outputs
// become stored features, and the rest, which is trained on them.
#pragma once

#include <string_view>

#include "nnet/network/network.h"

namespace jebena {

// Its output is the node `cut`.
Network LayersUpTo(Network network, std::string_view cut);

// Its input is every `subsampling`-th frame of the node `cut`. Throws unless it needs nothing else
// from below, and reads other frames only as whole sequences.
Network LayersAbove(Network network, std::string_view cut, int subsampling);

}  // namespace jebena
