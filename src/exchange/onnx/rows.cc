#include "exchange/onnx/rows.h"

namespace jebena::exporting {

Flags Both(const Flags& a, const Flags& b) {
  if (a && b && a->name != b->name) return Op("And", {*a, *b});
  return a ? a : b;
}

// Selected, not multiplied: a row that does not exist may hold NaN.
Value Rows::Or(const Operand& filling) const {
  return exist ? Op("Where", {*exist, values, filling}) : values;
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
      Flags exist;
      for (const Rows& operand : operands) {
        parts.emplace_back(operand.values);
        exist = Both(exist, operand.exist);
      }
      return {SideBySide(parts), exist};
    }
    case Kind::kSum:
      return {first.values + last.values, Both(first.exist, last.exist)};
    case Kind::kScale:
      return {first.values * descriptor.value, first.exist};
    case Kind::kIfDefined:
      return {first.OrZeros()};
    case Kind::kFailover:
      return {first.Or(last.values),
              first.exist && last.exist ? Op("Or", {*first.exist, *last.exist}) : Flags()};
    default:
      return first;
  }
}

}  // namespace jebena::exporting
