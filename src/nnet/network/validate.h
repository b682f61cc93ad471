// Checks a network's names, dims and cycles.
#pragma once

#include <string_view>
#include <vector>

#include "nnet/network/network.h"

namespace jebena {

// Throws unless all names resolve, all dims agree and every cycle is a recurrence. A message starts
// with the node's origin, or else with `source`.
void ValidateNetwork(const Network& network, std::string_view source);

// For each node, whether some output depends on it.
std::vector<bool> UsedNodes(const Network& network);

}  // namespace jebena
