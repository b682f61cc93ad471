// Serialises an ONNX graph. Only this file includes ONNX's headers, which are slow to compile.
#include <onnx/onnx_pb.h>

#include <limits>

#include "base/overloaded.h"
#include "exchange/onnx/onnx-graph.h"

namespace jebena::exporting {
namespace {

// Old enough for every runtime that is in use.
constexpr int kFormatVersion = 7;
constexpr int kOperatorSet = 13;

void ToProto(const OnnxGraph& graph, onnx::GraphProto& proto);

void ToProto(const ValueInfo& info, onnx::ValueInfoProto& proto) {
  proto.set_name(info.name);
  onnx::TypeProto::Tensor& tensor = *proto.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(info.type));
  for (const auto& axis : info.shape) {
    onnx::TensorShapeProto::Dimension& dim = *tensor.mutable_shape()->add_dim();
    std::visit(Overloaded{[&](int size) { dim.set_dim_value(size); },
                          [&](const std::string& name) {
                            if (!name.empty()) dim.set_dim_param(name);
                          }},
               axis);
  }
}

void ToProto(const Operator& step, onnx::NodeProto& proto) {
  proto.set_name(step.outputs.front());
  proto.set_op_type(step.type);
  for (const std::string& input : step.inputs) proto.add_input(input);
  for (const std::string& output : step.outputs) proto.add_output(output);
  const auto add = [&](const std::string& name, onnx::AttributeProto::AttributeType type) {
    onnx::AttributeProto* attribute = proto.add_attribute();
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
  if (step.body) ToProto(*step.body, *add("body", onnx::AttributeProto::GRAPH)->mutable_g());
}

void ToProto(const OnnxGraph& graph, onnx::GraphProto& proto) {
  proto.set_name(graph.IsBody() ? "step" : "network");
  for (const ValueInfo& input : graph.inputs()) ToProto(input, *proto.add_input());
  for (const ValueInfo& output : graph.outputs()) ToProto(output, *proto.add_output());
  for (const Operator& step : graph.operators()) ToProto(step, *proto.add_node());
  for (const auto& [tensor, name] : graph.constants()) {
    onnx::TensorProto& constant = *proto.add_initializer();
    constant.set_name(name);
    constant.set_data_type(static_cast<int>(tensor.type));
    constant.mutable_dims()->Add(tensor.shape.begin(), tensor.shape.end());
    constant.set_raw_data(tensor.bytes);
  }
}

}  // namespace

std::string OnnxBytes(const OnnxGraph& graph, const Metadata& metadata) {
  onnx::ModelProto model;
  model.set_ir_version(kFormatVersion);
  model.add_opset_import()->set_version(kOperatorSet);
  model.set_producer_name("Jebena");
  for (const auto& [key, value] : metadata) {
    onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  ToProto(graph, *model.mutable_graph());
  Require(model.ByteSizeLong() <= std::numeric_limits<int>::max(),
          "the model would take {} bytes, and an ONNX file holds at most 2 GiB",
          model.ByteSizeLong());
  return model.SerializeAsString();
}

}  // namespace jebena::exporting
