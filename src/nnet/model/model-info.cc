#include "nnet/model/model-info.h"

#include <algorithm>
#include <numeric>

#include "nnet/components/component-info.h"
#include "nnet/components/tensors.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/plan/context.h"

namespace jebena {
namespace {

std::string Dims(const Network& network, const Node& node) {
  if (node.kind != Node::Kind::kComponent) return fmt::format(" dim={}", network.Dim(node));
  const Component& component = network.ComponentAt(node);
  return fmt::format(" input-dim={} output-dim={}", component.InputDim(), component.OutputDim());
}

}  // namespace

int64_t ParameterCount(const Network& network) {
  int64_t count = 0;
  for (const NamedComponent& named : network.components) count += ParameterCount(*named.component);
  return count;
}

std::string DescribeNetwork(const Network& network) {
  std::string text;
  if (IsSimple(network)) {
    const Context context = ContextOf(network);
    text += fmt::format("left-context: {}\nright-context: {}\n", context.left, context.right);
  }
  text +=
      fmt::format("num-parameters: {}\nmodulus: {}\n", ParameterCount(network), ModulusOf(network));
  for (const Node& node : network.nodes) text += NodeStatement(node, Dims(network, node)) + '\n';
  for (const NamedComponent& named : network.components) {
    text += fmt::format("component name={} {}\n", named.name, DescribeComponent(*named.component));
  }
  return text;
}

std::string DescribeAcousticModel(const AcousticModel& model) {
  const Network& network = model.network;
  const Vector& priors = model.priors;
  std::string text = fmt::format(
      "input-dim: {}\nivector-dim: {}\nnum-pdfs: {}\nprior-dimension: {}\n", network.Dim("input"),
      TakesIvectors(network) ? network.Dim("ivector") : -1, AcousticDim(network), priors.size());
  if (!priors.empty()) {
    const auto [least, most] = std::ranges::minmax(priors);
    text += fmt::format("prior-sum: {:g}\nprior-min: {:g}\nprior-max: {:g}\n",
                        std::accumulate(priors.begin(), priors.end(), 0.0), least, most);
  }
  return text + "# Nnet info follows.\n" + DescribeNetwork(network);
}

}  // namespace jebena
