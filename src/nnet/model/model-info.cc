#include "nnet/model/model-info.h"

#include "nnet/components/component-info.h"
#include "nnet/components/tensors.h"
#include "nnet/plan/context.h"

namespace jebena {
namespace {

std::string Dims(const Network& network, const Node& node) {
  if (node.kind != Node::Kind::kComponent) return fmt::format(" dim={}", network.Dim(node));
  const Component& component = *network.components[network.FindComponent(node.component)].component;
  return fmt::format(" input-dim={} output-dim={}", component.InputDim(), component.OutputDim());
}

}  // namespace

std::string DescribeNetwork(const Network& network) {
  std::string text;
  if (IsSimple(network)) {
    const Context context = ContextOf(network);
    text += fmt::format("left-context: {}\nright-context: {}\n", context.left, context.right);
  }
  int64_t parameters = 0;
  for (const NamedComponent& named : network.components) {
    parameters += ParameterCount(*named.component);
  }
  text += fmt::format("num-parameters: {}\nmodulus: {}\n", parameters, ModulusOf(network));
  for (const Node& node : network.nodes) text += NodeStatement(node, Dims(network, node)) + '\n';
  for (const NamedComponent& named : network.components) {
    text += fmt::format("component name={} {}\n", named.name, DescribeComponent(*named.component));
  }
  return text;
}

}  // namespace jebena
