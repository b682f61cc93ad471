// Raw model files: the node statements as text, a blank line, and then the components.
#pragma once

#include <string_view>

#include "io/encoding.h"
#include "nnet/graph/network.h"

namespace jebena {

// These take extended file names.
Network ReadModel(std::string_view name);
void WriteModel(std::string_view name, const Network& network, Encoding encoding);

}  // namespace jebena
