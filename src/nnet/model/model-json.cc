// nnet-info --json. Keys are spelled as in configs.
#include <type_traits>

#include "base/json.h"
#include "base/text.h"
#include "nnet/components/tensors.h"
#include "nnet/model/model-info.h"
#include "nnet/plan/context.h"

namespace jebena {
namespace {

JsonValue NodeJson(const Network& network, const Node& node) {
  JsonValue json = {{"name", node.name},
                    {"type", SplitFirstWord(NodeStatement(node)).word},
                    {"dim", network.Dim(node)}};
  if (node.kind != Node::Kind::kInput) json["input"] = ToString(node.input);
  if (node.kind == Node::Kind::kComponent) json["component"] = node.component;
  if (node.kind == Node::Kind::kDimRange) json["dim-offset"] = node.dim_offset;
  if (node.kind == Node::Kind::kOutput) {
    json["objective"] = NameOf(node.objective);
  }
  return json;
}

JsonValue OptionsJson(const Component& component) {
  JsonValue json = JsonValue::object();
  component.VisitFields([&](const Field& field) {
    if (field.option.empty() || field.stored == Stored::kNever) return;
    std::visit(
        [&]<class T>(const T* value) {
          if constexpr (std::is_same_v<T, float>) {
            // By its shortest decimal form: a cast would print 0.001 as 0.0010000000474974513.
            json[std::string(field.option)] = Parse<double>(fmt::format("{}", *value));
          } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::vector<int>>) {
            json[std::string(field.option)] = *value;
          }
        },
        field.value);
  });
  return json;
}

}  // namespace

std::string DescribeNetworkAsJson(const Network& network) {
  JsonValue json;
  if (IsSimple(network)) {
    const Context context = ContextOf(network);
    json = {{"left-context", context.left}, {"right-context", context.right}};
  }
  json["num-parameters"] = ParameterCount(network);
  json["modulus"] = ModulusOf(network);
  for (const Node& node : network.nodes) json["nodes"].push_back(NodeJson(network, node));
  json["components"] = JsonValue::array();
  for (const auto& [name, component] : network.components) {
    json["components"].push_back({{"name", name},
                                  {"type", component->Type()},
                                  {"input-dim", component->InputDim()},
                                  {"output-dim", component->OutputDim()},
                                  {"num-parameters", ParameterCount(*component)},
                                  {"options", OptionsJson(*component)}});
  }
  return JsonText(json, 2) + '\n';
}

}  // namespace jebena
