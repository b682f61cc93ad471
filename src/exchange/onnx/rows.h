// The values of a node or a descriptor at some times, and which of them can be computed.
#pragma once

#include <optional>
#include <vector>

#include "exchange/onnx/onnx-graph.h"
#include "nnet/network/descriptor.h"

namespace jebena::exporting {

// Booleans of shape (time, 1, 1); absent if all are known to be true.
using Mask = std::optional<Value>;

Mask And(const Mask& a, const Mask& b);

struct Rows {
  // The values, with `fill_value` in the invalid rows.
  [[nodiscard]] Value MaskedFill(const Operand& fill_value) const;
  [[nodiscard]] Value ZeroFilled() const { return is_zero_filled ? values : MaskedFill(0.0F); }

  // Applies `function(value, type)` to the values, and then to the mask if there is one.
  template <class Function>
  [[nodiscard]] Rows Map(const Function& function) const {
    return {function(values, Type::kFloat), valid ? function(*valid, Type::kBool) : Mask()};
  }

  Value values;  // (time, batch, dim).
  Mask valid;
  bool is_zero_filled = false;  // Otherwise invalid rows may hold anything.
};

// For a descriptor whose rows follow from its operands' rows, in their order: any but a node, Const
// and Switch.
Rows Combine(const Descriptor& descriptor, const std::vector<Rows>& operands);

}  // namespace jebena::exporting
