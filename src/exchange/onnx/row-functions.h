// The components whose output is a function of one row, in test mode.
#pragma once

#include "exchange/onnx/onnx-graph.h"
#include "nnet/components/component.h"

namespace jebena::exporting {

// Throws for any other component. The row of a Tdnn is all its frames, side by side.
Value ApplyToRows(const Component& component, const Value& x);

// The output of a component that ignores its input.
Vector ConstantRow(const Component& component);

}  // namespace jebena::exporting
