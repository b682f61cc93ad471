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

int64_t ParameterCount(const Network& network);

}  // namespace jebena
