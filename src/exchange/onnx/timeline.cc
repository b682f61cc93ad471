#include "exchange/onnx/timeline.h"

#include "base/integers.h"

namespace jebena::exporting {
namespace {

using Kind = Descriptor::Kind;

Value AsMask(const Value& vector) { return Unsqueeze(vector, {1, 2}); }

}  // namespace

Value Timeline::Constant(const Operand& constant) const {
  const Tensor* tensor = std::get_if<Tensor>(&constant.content);
  return tensor != nullptr ? graph().Constant(*tensor) : std::get<Value>(constant.content);
}

Value Timeline::Last(const TimeRange& range) const {
  return range.grows ? growth_ + range.last : Constant(range.last);
}

Value Timeline::List(const Times& times) const {
  if (times.list) return *times.list;
  return Op("Range", {times.range.first, Last(times.range.Shifted(1)), times.range.step});
}

Times Timeline::RoundedDown(const Times& times, int modulus) const {
  const TimeRange range = times.range.RoundedDown(modulus);
  if (times.range.step % modulus == 0 && range == times.range && !times.list) return times;
  return {range, List(times) - Op("Mod", {List(times), modulus})};
}

Value Timeline::HasPhase(const Times& times, int modulus, int phase) const {
  return AsMask(Op("Equal", {Op("Mod", {List(times), modulus}), phase}));
}

Value Timeline::Repeated(const Vector& row, const Operand& count) const {
  const auto as_list = [](const Value& size) { return Unsqueeze(size, {0}); };
  return Op("Expand",
            {row, Concat({as_list(Constant(count)), as_list(batch_), Ints{Size(row)}}, 0)});
}

// Whether the times begin and end at fixed distances from the two ends of `whole`.
bool Timeline::IsSlice(const Times& times, const TimeRange& whole) const {
  const TimeRange& part = times.range;
  if (times.list || !part.LiesWithin(whole)) return false;
  return part == whole ||
         (part.grows && growth_step_ % part.step == 0 && part.step % whole.step == 0);
}

Rows Timeline::Read(const TimeSeries& series, const Times& times) const {
  const auto& [whole, rows] = series;
  if (IsSlice(times, whole)) {
    const int64_t left_over = (whole.last - times.range.last) / whole.step;
    return rows.Map([&, step = whole.step, first = whole.first](const Value& x, Type) {
      return Slice(x, 0, (times.range.first - first) / step, left_over > 0 ? -left_over : kToTheEnd,
                   times.range.step / step);
    });
  }
  Value nearest = List(times);
  Mask is_inside;
  if (!times.range.LiesWithin(whole)) {
    nearest = Op("Clip", {nearest, whole.first, Last(whole)});
    is_inside = AsMask(Op("Equal", {nearest, List(times)}));
  }
  const Value positions = (nearest - whole.first) / whole.step;
  return {Op("Gather", {rows.values, positions}),
          And(is_inside, rows.valid ? Op("Gather", {*rows.valid, positions}) : Mask())};
}

Rows Timeline::Read(const Descriptor& descriptor, const Times& times) const {
  if (descriptor.kind == Kind::kNode) return Read(series_.at(nodes_.Find(descriptor.node)), times);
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
  Times result{OperandTimes(descriptor, times.range), times.list};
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
    const Value gives_row = *And(is_chosen, arms[arm].valid);
    if (arm > 0) result.values = Op("Where", {is_chosen, arms[arm].values, result.values});
    result.valid = arm > 0 ? Op("Or", {gives_row, *result.valid}) : gives_row;
  }
  return result;
}

}  // namespace jebena::exporting
