// A network as an ONNX model that computes what nnet-compute does for an utterance in one chunk.
#pragma once

#include <string>

#include "exchange/onnx/export-options.h"
#include "nnet/network/network.h"

namespace jebena::exporting {

// The bytes of the file. The logarithms of `priors`, if there are any, are subtracted.
std::string ExportOnnx(Network network, const Vector& priors, const ExportOptions& options);

}  // namespace jebena::exporting
