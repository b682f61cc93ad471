// A network in a model file: the node statements as text, a blank line, and then the components.
#pragma once

#include "io/codec.h"
#include "nnet/network/network.h"

namespace jebena {

template <>
struct Codec<Network> {
  static Network Read(Reader& reader);
  static void Write(Writer& writer, const Network& network);
};

}  // namespace jebena
