#include <algorithm>

#include "exchange/onnx/scan.h"
#include "exchange/onnx/translate.h"
#include "nnet/components/linear-map.h"

namespace jebena::exporting {
namespace {

Tensor ConstantMask(int64_t count, bool value) {
  return {Type::kBool, {count, 1, 1}, std::string(count, value ? 1 : 0)};
}

class Loop {
 public:
  Loop(const Nodes& nodes, const Stage& stage, Timeline& timeline)
      : nodes_(nodes),
        stage_(stage),
        timeline_(timeline),
        scan_(timeline.graph(),
              stage.runs_backward ? Scan::Direction::kBackward : Scan::Direction::kForward) {}

  void Translate() {
    for (const auto& [node, steps] : stage_.history) {
      timeline_.graph().SetScope(nodes_[node].name);
      const Value values =
          scan_.State(timeline_.Repeated(Vector(nodes_.Dim(node)), steps), Type::kFloat);
      past_[node] = {values,
                     scan_.State(timeline_.Constant(ConstantMask(steps, false)), Type::kBool)};
    }
    for (const int node : stage_.members) {
      timeline_.graph().SetScope(nodes_[node].name);
      present_[node] = WithContext(nodes_.CannotExport(node), [&] { return Step(node); });
      if (past_.contains(node)) PushHistory(node);
    }
    Finish();
  }

 private:
  Rows Step(int node) {
    const Descriptor& input = nodes_[node].input;
    const LinearMap* map = AsLinearMap(nodes_.ComponentOf(node));
    if (map != nullptr && input.kind == Descriptor::Kind::kAppend &&
        map->TimeOffsets() == std::vector{0}) {
      return MapTermByTerm(*map, input.operands);
    }
    return ApplyToTaps(nodes_, node, [&](int offset) { return Read(input, offset); });
  }

  // Terms from outside, such as the input of an LSTM, are multiplied before the loop, all at once.
  Rows MapTermByTerm(const LinearMap& map, const std::vector<Descriptor>& terms) {
    const Matrix& weights = map.weights();
    std::optional<Value> sum;
    Mask valid;
    int col = 0;
    for (const Descriptor& term : terms) {
      const int dim = nodes_.Dim(term);
      const bool is_inside = ReadsMember(term);
      Rows part = is_inside ? Read(term, 0) : timeline_.Read(term, {stage_.times});
      part = {MatMul(part.values, weights.Block(0, weights.rows(), col, dim)), part.valid};
      if (col == 0 && !map.bias().empty()) part.values = part.values + map.bias();
      if (!is_inside) part = StepOf(part);
      sum = sum ? *sum + part.values : part.values;
      valid = And(valid, part.valid);
      col += dim;
    }
    return {sum.value(), valid};
  }

  Rows Read(const Descriptor& descriptor, int64_t shift) {
    if (!ReadsMember(descriptor))
      return StepOf(timeline_.Read(descriptor, {stage_.times.Shifted(shift)}));
    if (descriptor.kind == Descriptor::Kind::kNode)
      return ReadHistory(nodes_.Find(descriptor.node), shift);
    if (descriptor.kind == Descriptor::Kind::kOffset) shift += descriptor.number;
    std::vector<Rows> operands;
    for (const Descriptor& operand : descriptor.operands) operands.push_back(Read(operand, shift));
    return Combine(descriptor, operands);
  }

  [[nodiscard]] bool ReadsMember(const Descriptor& descriptor) const {
    bool reads = false;
    ForEachNodeName(descriptor, [&](const std::string& name) {
      reads |= std::ranges::count(stage_.members, nodes_.Find(name)) > 0;
    });
    return reads;
  }

  // From the rows at all times, those of the present step.
  Rows StepOf(const Rows& all) {
    return all.Map([&](const Value& sequence, Type type) {
      return scan_.Element(Unsqueeze(sequence, {1}), type);
    });
  }

  Rows ReadHistory(int node, int64_t shift) {
    if (shift == 0) return present_.at(node);
    const int64_t age = std::abs(shift) / stage_.times.step;
    const auto pick = [&](const Value& past) {
      return stage_.history.at(node) == 1 ? past : Slice(past, 0, age - 1, age);
    };
    return {.values = pick(past_[node].values),
            .valid = pick(past_[node].valid.value()),
            .is_zero_filled = true};
  }

  void PushHistory(int node) {
    const auto push = [&](const Value& past, const Operand& newest) {
      const int64_t older = stage_.history.at(node) - 1;
      scan_.SetNext(past, older == 0 ? timeline_.Constant(newest)
                                     : Concat({newest, Slice(past, 0, 0, older)}, 0));
    };
    const Rows& present = present_[node];
    push(past_[node].values, present.ZeroFilled());
    push(past_[node].valid.value(),
         present.valid ? Operand(*present.valid) : ConstantMask(1, true));
  }

  void Finish() {
    const auto collect = std::bind_front(&Scan::Collect, &scan_);
    std::map<int, Rows> collected;
    for (const int node : stage_.results) collected[node] = present_[node].Map(collect);
    scan_.Finish();
    const auto squeeze = [](const Value& steps, Type) { return Op("Squeeze", {steps, Ints{1}}); };
    for (const auto& [node, rows] : collected)
      timeline_.Set(node, {stage_.times, rows.Map(squeeze)});
  }

  const Nodes& nodes_;
  const Stage& stage_;
  Timeline& timeline_;
  Scan scan_;
  std::map<int, Rows> present_;
  std::map<int, Rows> past_;  // The last few steps, the newest first.
};

}  // namespace

void TranslateLoop(const Nodes& nodes, const Stage& stage, Timeline& timeline) {
  Loop(nodes, stage, timeline).Translate();
}

}  // namespace jebena::exporting
