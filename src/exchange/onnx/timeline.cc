#include "exchange/onnx/timeline.h"

#include "base/integers.h"

namespace jebena::exporting {
namespace {

using Kind = Descriptor::Kind;

Value AsFlags(const Value& vector) { return Op("Unsqueeze", {vector, Ints{1, 2}}); }

}  // namespace

Value Timeline::Constant(const Operand& constant) const {
  const Tensor* tensor = std::get_if<Tensor>(&constant.content);
  return tensor != nullptr ? graph().Constant(*tensor) : std::get<Value>(constant.content);
}

Value Timeline::Last(const Grid& grid) const {
  return grid.grows ? growth_ + grid.last : Constant(grid.last);
}

Value Timeline::List(const Times& times) const {
  if (times.list) return *times.list;
  return Op("Range", {times.grid.first, Last(times.grid.Shifted(1)), times.grid.step});
}

Times Timeline::RoundedDown(const Times& times, int modulus) const {
  const Grid grid = times.grid.RoundedDown(modulus);
  if (times.grid.step % modulus == 0 && grid == times.grid && !times.list) return times;
  return {grid, List(times) - Op("Mod", {List(times), modulus})};
}

Value Timeline::HasPhase(const Times& times, int modulus, int phase) const {
  return AsFlags(Op("Equal", {Op("Mod", {List(times), modulus}), phase}));
}

Value Timeline::Repeated(const Vector& row, const Operand& count) const {
  const auto as_list = [](const Value& size) { return Op("Unsqueeze", {size, Ints{0}}); };
  return Op("Expand",
            {row, Concat({as_list(Constant(count)), as_list(batch_), Ints{Size(row)}}, 0)});
}

// Whether the times begin and end at fixed distances from the two ends of `whole`.
bool Timeline::IsSlice(const Times& times, const Grid& whole) const {
  const Grid& part = times.grid;
  if (times.list || !part.LiesWithin(whole)) return false;
  return part == whole ||
         (part.grows && growth_step_ % part.step == 0 && part.step % whole.step == 0);
}

Rows Timeline::Read(const Signal& signal, const Times& times) const {
  const auto& [whole, rows] = signal;
  if (IsSlice(times, whole)) {
    const int64_t left_over = (whole.last - times.grid.last) / whole.step;
    const auto cut = [&, step = whole.step, first = whole.first](const Value& x) {
      return Slice(x, 0, (times.grid.first - first) / step, left_over > 0 ? -left_over : kToTheEnd,
                   times.grid.step / step);
    };
    return {cut(rows.values), rows.exist ? cut(*rows.exist) : Flags()};
  }
  Value nearest = List(times);
  Flags is_inside;
  if (!times.grid.LiesWithin(whole)) {
    nearest = Op("Clip", {nearest, whole.first, Last(whole)});
    is_inside = AsFlags(Op("Equal", {nearest, List(times)}));
  }
  const Value places = (nearest - whole.first) / whole.step;
  return {Op("Gather", {rows.values, places}),
          Both(is_inside, rows.exist ? Op("Gather", {*rows.exist, places}) : Flags())};
}

Rows Timeline::Read(const Descriptor& descriptor, const Times& times) const {
  if (descriptor.kind == Kind::kNode) return Read(signals_.at(nodes_.Find(descriptor.node)), times);
  if (descriptor.kind == Kind::kConst) {
    return {RepeatedAt(Vector(descriptor.number, descriptor.value), times)};
  }
  std::vector<Rows> operands;
  for (const Descriptor& operand : descriptor.operands) {
    operands.push_back(Read(operand, OfOperands(descriptor, times)));
  }
  return descriptor.kind == Kind::kSwitch ? Switched(operands, times)
                                          : Combine(descriptor, operands);
}

Times Timeline::OfOperands(const Descriptor& descriptor, const Times& times) const {
  if (descriptor.kind == Kind::kRound) return RoundedDown(times, descriptor.number);
  Times result{OperandTimes(descriptor, times.grid), times.list};
  if (descriptor.kind == Kind::kOffset && times.list) result.list = *times.list + descriptor.number;
  if (descriptor.kind == Kind::kReplaceT) {
    result.list = Op("Expand", {descriptor.number, Op("Shape", {List(times)})});
  }
  return result;
}

Rows Timeline::Switched(const std::vector<Rows>& arms, const Times& times) const {
  Rows result = arms.front();
  for (int arm = 0; arm < Size(arms); ++arm) {
    const Value is_chosen = HasPhase(times, Size(arms), arm);
    const Value gives_row = *Both(is_chosen, arms[arm].exist);
    if (arm > 0) result.values = Op("Where", {is_chosen, arms[arm].values, result.values});
    result.exist = arm > 0 ? Op("Or", {gives_row, *result.exist}) : gives_row;
  }
  return result;
}

}  // namespace jebena::exporting
