// Descriptions of models, for people and for scripts.
#pragma once

#include <string>

#include "nnet/network/network.h"

namespace jebena {

struct AcousticModel;

// The text of nnet-info. Kaldi's scripts read its first four lines.
std::string DescribeNetwork(const Network& network);

std::string DescribeNetworkAsJson(const Network& network);

// The text of nnet-am-info.
std::string DescribeAcousticModel(const AcousticModel& model);

// The network in Graphviz's language. A box has a node's type, its dim, and the frames of input
// that it needs before and after its own. An edge has the times that are read, and is dashed if
// the read is optional.
std::string DrawNetwork(const Network& network);

int64_t ParameterCount(const Network& network);

}  // namespace jebena
