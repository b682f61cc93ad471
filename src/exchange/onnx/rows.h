// The values of a node or a descriptor at some times, and which of them can be computed.
#pragma once

#include <optional>
#include <vector>

#include "exchange/onnx/onnx-graph.h"
#include "nnet/network/descriptor.h"

namespace jebena::exporting {

// Flags of shape (time, 1, 1). Nothing stands for flags that are sure to be true.
using Flags = std::optional<Value>;

Flags Both(const Flags& a, const Flags& b);

struct Rows {
  // The values, with `filling` in the rows that do not exist.
  [[nodiscard]] Value Or(const Operand& filling) const;
  [[nodiscard]] Value OrZeros() const { return has_zeros_elsewhere ? values : Or(0.0F); }

  Value values;  // (time, batch, dim).
  Flags exist;
  bool has_zeros_elsewhere = false;  // Otherwise those rows may hold anything.
};

// For a descriptor whose rows follow from its operands' rows, in their order: any but a node, Const
// and Switch.
Rows Combine(const Descriptor& descriptor, const std::vector<Rows>& operands);

}  // namespace jebena::exporting
