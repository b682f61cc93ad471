#include "exchange/onnx/onnx-file.h"

#include <onnx/onnx_pb.h>

#include <limits>

#include "base/overloaded.h"

namespace jebena::exporting {
namespace {

// Old enough for every runtime that is in use.
constexpr int kFormatVersion = 7;
constexpr int kOperatorSet = 13;

void Store(const Graph& graph, onnx::GraphProto& stored);

void Store(const Port& port, onnx::ValueInfoProto& stored) {
  stored.set_name(port.name);
  onnx::TypeProto::Tensor& tensor = *stored.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(port.type));
  for (const auto& axis : port.shape) {
    onnx::TensorShapeProto::Dimension& dim = *tensor.mutable_shape()->add_dim();
    std::visit(Overloaded{[&](int size) { dim.set_dim_value(size); },
                          [&](const std::string& name) {
                            if (!name.empty()) dim.set_dim_param(name);
                          }},
               axis);
  }
}

void Store(const Operator& step, onnx::NodeProto& stored) {
  stored.set_name(step.outputs.front());
  stored.set_op_type(step.type);
  for (const std::string& input : step.inputs) stored.add_input(input);
  for (const std::string& output : step.outputs) stored.add_output(output);
  const auto add = [&](const std::string& name, onnx::AttributeProto::AttributeType type) {
    onnx::AttributeProto* attribute = stored.add_attribute();
    attribute->set_name(name);
    attribute->set_type(type);
    return attribute;
  };
  for (const auto& [name, value] : step.attributes) {
    if (const Ints* list = std::get_if<Ints>(&value)) {
      add(name, onnx::AttributeProto::INTS)->mutable_ints()->Add(list->begin(), list->end());
    } else {
      add(name, onnx::AttributeProto::INT)->set_i(std::get<int64_t>(value));
    }
  }
  if (step.body) Store(*step.body, *add("body", onnx::AttributeProto::GRAPH)->mutable_g());
}

void Store(const Graph& graph, onnx::GraphProto& stored) {
  stored.set_name(graph.IsBody() ? "step" : "network");
  for (const Port& input : graph.inputs()) Store(input, *stored.add_input());
  for (const Port& output : graph.outputs()) Store(output, *stored.add_output());
  for (const Operator& step : graph.operators()) Store(step, *stored.add_node());
  for (const auto& [tensor, name] : graph.constants()) {
    onnx::TensorProto& constant = *stored.add_initializer();
    constant.set_name(name);
    constant.set_data_type(static_cast<int>(tensor.type));
    constant.mutable_dims()->Add(tensor.shape.begin(), tensor.shape.end());
    constant.set_raw_data(tensor.bytes);
  }
}

}  // namespace

std::string OnnxBytes(const Graph& graph, const Metadata& metadata) {
  onnx::ModelProto model;
  model.set_ir_version(kFormatVersion);
  model.add_opset_import()->set_version(kOperatorSet);
  model.set_producer_name("Jebena");
  for (const auto& [key, value] : metadata) {
    onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  Store(graph, *model.mutable_graph());
  Require(model.ByteSizeLong() <= std::numeric_limits<int>::max(),
          "the model would take {} bytes, and an ONNX file holds at most 2 GiB",
          model.ByteSizeLong());
  return model.SerializeAsString();
}

}  // namespace jebena::exporting
