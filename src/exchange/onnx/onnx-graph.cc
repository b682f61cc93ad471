#include "exchange/onnx/onnx-graph.h"

#include <algorithm>

#include "base/overloaded.h"

namespace jebena::exporting {

// No node has a slash in its name, so these never clash with those of inputs and outputs.
Value OnnxGraph::NewValue(std::string_view kind) {
  return {this, fmt::format("{}/{}_{}", Root().scope_, kind, ++Root().values_)};
}

Value OnnxGraph::Constant(const Tensor& tensor) {
  std::string& name = Root().constants_[tensor];
  if (name.empty()) name = NewValue("Constant").name;
  return {&Root(), name};
}

Value OnnxGraph::Apply(Operator wanted) {
  std::string& result = results_[{wanted.type, wanted.inputs, wanted.attributes}];
  if (result.empty()) {
    result = NewValue(wanted.type).name;
    wanted.outputs = {result};
    Append(std::move(wanted));
  }
  return {this, result};
}

Value OnnxGraph::AddInput(ValueInfo info) {
  return {this, inputs_.emplace_back(std::move(info)).name};
}

void OnnxGraph::AddOutput(ValueInfo info, const Value& value) {
  Append({.type = "Identity", .inputs = {value.name}, .outputs = {info.name}});
  outputs_.push_back(std::move(info));
}

namespace {

bool ProducesAny(const Operator& step, const std::set<std::string>& names) {
  return std::ranges::any_of(step.outputs,
                             [&](const std::string& name) { return names.contains(name); });
}

void AddOutputNames(const OnnxGraph& graph, std::set<std::string>& names) {
  for (const ValueInfo& output : graph.outputs()) names.insert(output.name);
}

}  // namespace

void OnnxGraph::AddSources(std::set<std::string>& names) const {
  std::for_each(operators_.rbegin(), operators_.rend(), [&](const Operator& step) {
    if (!ProducesAny(step, names)) return;
    names.insert(step.inputs.begin(), step.inputs.end());
    if (!step.body) return;
    AddOutputNames(*step.body, names);
    step.body->AddSources(names);
  });
}

void OnnxGraph::Prune() {
  std::set<std::string> needed;
  AddOutputNames(*this, needed);
  AddSources(needed);
  std::erase_if(operators_, [&](const Operator& step) { return !ProducesAny(step, needed); });
  std::erase_if(constants_,
                [&](const auto& constant) { return !needed.contains(constant.second); });
  results_.clear();
}

Value Op(std::string type, const std::vector<Operand>& operands, Attributes attributes) {
  OnnxGraph* graph = nullptr;
  for (const Operand& operand : operands) {
    const Value* value = std::get_if<Value>(&operand.content);
    if (value != nullptr && (graph == nullptr || value->graph->IsBody())) graph = value->graph;
  }
  JEBENA_CHECK(graph != nullptr);
  Operator wanted{.type = std::move(type), .attributes = std::move(attributes)};
  for (const Operand& operand : operands) {
    wanted.inputs.push_back(
        std::visit(Overloaded{[](const Value& value) { return value.name; },
                              [&](const Tensor& tensor) { return graph->Constant(tensor).name; }},
                   operand.content));
  }
  return graph->Apply(std::move(wanted));
}

Value Slice(const Value& x, int axis, int64_t begin, int64_t end, int64_t step) {
  if (begin == 0 && end == kToTheEnd && step == 1) return x;
  return Op("Slice", {x, Ints{begin}, Ints{end}, Ints{axis}, Ints{step}});
}

Value Concat(const std::vector<Operand>& parts, int axis) {
  if (parts.size() == 1) return std::get<Value>(parts.front().content);
  return Op("Concat", parts, {{"axis", axis}});
}

Value SizeOf(const Value& x, int axis) { return Op("Gather", {Op("Shape", {x}), axis}); }

Value MatMul(const Value& x, const Matrix& weights) {
  Matrix transposed(weights.cols(), weights.rows());
  for (int out = 0; out < weights.rows(); ++out) {
    for (int in = 0; in < weights.cols(); ++in) transposed(in, out) = weights(out, in);
  }
  return Op("MatMul", {x, Tensor::Of<float>(Type::kFloat, {weights.cols(), weights.rows()},
                                            transposed.values())});
}

}  // namespace jebena::exporting
