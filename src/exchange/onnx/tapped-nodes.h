// The nodes that read their input at a few fixed distances: all but inputs, constants and pooling.
#pragma once

#include <functional>

#include "exchange/onnx/nodes.h"
#include "exchange/onnx/rows.h"

namespace jebena::exporting {

// `read(offset)` gives the node's input descriptor, that many frames later.
Rows ApplyToTaps(const Nodes& nodes, int node, const std::function<Rows(int offset)>& read);

}  // namespace jebena::exporting
