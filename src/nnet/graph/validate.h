// Whether a network holds together.
#pragma once

#include <string_view>
#include <vector>

#include "nnet/graph/network.h"

namespace jebena {

// Throws unless all names resolve, all dims agree and there is no cycle. A message starts with the
// node's origin, or else with `source`.
void ValidateNetwork(const Network& network, std::string_view source);

// The nodes' numbers, each after all that it reads. Throws if there is a cycle, and lists it.
std::vector<int> TopologicalOrder(const Network& network);

// For each node, whether some output depends on it.
std::vector<bool> UsedNodes(const Network& network);

}  // namespace jebena
