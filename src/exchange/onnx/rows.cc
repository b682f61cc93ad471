#include "exchange/onnx/rows.h"

namespace jebena::exporting {

Mask And(const Mask& a, const Mask& b) {
  if (a && b && a->name != b->name) return Op("And", {*a, *b});
  return a ? a : b;
}

// Selected, not multiplied: an invalid row may hold NaN.
Value Rows::MaskedFill(const Operand& fill_value) const {
  return valid ? Op("Where", {*valid, values, fill_value}) : values;
}

Rows Combine(const Descriptor& descriptor, const std::vector<Rows>& operands) {
  using Kind = Descriptor::Kind;
  Require(descriptor.dx == 0 && (descriptor.kind != Kind::kReplaceX || descriptor.number == 0),
          "its {} changes the index x", KindName(descriptor.kind));
  const Rows& first = operands.front();
  const Rows& last = operands.back();
  switch (descriptor.kind) {
    case Kind::kAppend: {
      std::vector<Operand> parts;
      Mask valid;
      for (const Rows& operand : operands) {
        parts.emplace_back(operand.values);
        valid = And(valid, operand.valid);
      }
      return {ConcatCols(parts), valid};
    }
    case Kind::kSum:
      return {first.values + last.values, And(first.valid, last.valid)};
    case Kind::kScale:
      return {first.values * descriptor.value, first.valid};
    case Kind::kIfDefined:
      return {first.ZeroFilled()};
    case Kind::kFailover:
      return {first.MaskedFill(last.values),
              first.valid && last.valid ? Op("Or", {*first.valid, *last.valid}) : Mask()};
    default:
      return first;
  }
}

}  // namespace jebena::exporting
