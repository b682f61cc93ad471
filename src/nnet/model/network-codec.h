// A network in a model file: the node statements as text, a blank line, and then the components.
#pragma once

#include <string_view>

#include "io/codec.h"
#include "nnet/network/network.h"

namespace jebena {

template <>
struct Codec<Network> {
  static Network Read(Reader& reader);
  static void Write(Writer& writer, const Network& network);
};

// Follows Read(). The place of these faults is a node or a component, and not where reading ended.
void CheckStoredNetwork(Network& network, std::string_view source);

}  // namespace jebena
