#pragma once

#include <string>

#include "nnet/graph/network.h"

namespace jebena {

// The text of nnet-info. Kaldi's scripts read its first four lines.
std::string DescribeNetwork(const Network& network);

}  // namespace jebena
