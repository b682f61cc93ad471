#pragma once

#include <cstdint>
#include <string_view>

#include "nnet/graph/network.h"

namespace jebena {

// Adds the statements of a config file to `network`, which may be empty. A component with a known
// name is replaced in its place; a node with one is removed, and the new one goes to the end.
void ApplyConfig(Network& network, std::string_view config_name, uint64_t seed);

}  // namespace jebena
