#pragma once

#include "nnet/plan/context.h"

namespace jebena {

inline int InputDim(const Network& network) {
  Require(IsSimple(network),
          R"(the network needs the nodes "input" and "output", and no other input but "ivector")");
  return network.Dim("input");
}

}  // namespace jebena
