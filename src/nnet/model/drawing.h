#pragma once

#include <string>

#include "nnet/network/network.h"

namespace jebena {

// The network in Graphviz's language. A box has a node's type, its dim, and the frames of input
// that it needs before and after its own. An edge has the times that are read, and is dashed if
// the read is optional.
std::string DrawNetwork(const Network& network);

}  // namespace jebena
