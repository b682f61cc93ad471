// Raw model files, which hold a network alone.
#pragma once

#include <string_view>

#include "io/encoding.h"
#include "nnet/network/network.h"

namespace jebena {

// These take extended file names. Of an acoustic model (.mdl), the network is read.
Network ReadModel(std::string_view name);
void WriteModel(std::string_view name, const Network& network, Encoding encoding);

}  // namespace jebena
