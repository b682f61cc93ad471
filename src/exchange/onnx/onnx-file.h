// Serialises an ONNX graph. Only this part includes ONNX's headers, which are slow to compile.
#pragma once

#include <map>
#include <string>

#include "exchange/onnx/onnx-graph.h"

namespace jebena::exporting {

using Metadata = std::map<std::string, std::string>;

std::string OnnxBytes(const OnnxGraph& graph, const Metadata& metadata);

}  // namespace jebena::exporting
