#include "exchange/vosk/mean-subtraction.h"

#include <cmath>

#include "base/text.h"
#include "nnet/components/linear-map.h"
#include "nnet/network/config.h"

namespace jebena {
namespace {

// Powers of two, so that equal frames cancel exactly.
constexpr int kGain = 1 << 16;
constexpr int kInverseEpsilon = 1 << 13;

constexpr const char* kResult = "cmvn.result";

class Layers {
 public:
  // The component has the node's name, and is left out if there is one already.
  std::string Add(std::string_view name, std::string_view component, std::string_view input) {
    std::string node = fmt::format("cmvn.{}", name);
    if (!component.empty()) Append(fmt::format("component name={} type={}", node, component));
    Append(fmt::format("component-node name={0} component={0} input={1}", node, input));
    return node;
  }

  std::string FirstColumns(std::string_view name, std::string_view source, int dim) {
    Append(fmt::format("dim-range-node name=cmvn.{} input-node={} dim-offset=0 dim={}", name,
                       source, dim));
    return fmt::format("cmvn.{}", name);
  }

  // Of `count` frames from `first` on. Each node sums twice as many as the one before.
  std::string SlidingSum(std::string source, int dim, int first, int count) {
    std::vector<std::string> terms;
    for (int span = 1; span <= count; span *= 2) {
      if (span > 1) {
        source = Add(fmt::format("sum{}", span), fmt::format("NoOpComponent dim={}", dim),
                     fmt::format("Sum({0}, Offset({0}, {1}))", source, span / 2));
      }
      if ((count & span) != 0) {
        terms.push_back(fmt::format("Offset({}, {})", source, std::exchange(first, first + span)));
      }
    }
    return terms.size() == 1 ? terms.front() : fmt::format("Sum({})", Join(terms, ", "));
  }

  Config config{"the subtraction of the mean"};

 private:
  void Append(std::string text) { config.statements.push_back({std::move(text), config.source}); }
};

}  // namespace

void PrependMeanSubtraction(Network& network, int left, int right) {
  const int dim = network.Dim("input");
  const int wide = dim + 1;
  for (Node& node : network.nodes) {
    Require(!node.name.starts_with("cmvn."), "the network has a node {} already", Quote(node.name));
    ForEachSource(node, [](std::string& source) {
      if (source == "input") source = kResult;
    });
  }
  network.components.emplace_back(
      "cmvn.counts", MakeLinearMap("FixedAffineComponent", "", Matrix(wide, 1, Vector(wide, -1)),
                                   Vector(wide, 1)));

  Layers layers;
  const std::string column = layers.FirstColumns("column", "input", 1);
  // In one sum Kaldi takes a node with only one scale.
  const std::string copy = layers.FirstColumns("twin", "input", 1);
  const auto change = [&](int gain) {
    return fmt::format("Sum(Scale({}, {}), Offset(Scale({}, {}), -1))", gain, column, -gain, copy);
  };
  const std::string rise = layers.Add("rise", "RectifiedLinearComponent dim=1", change(kGain));
  const std::string fall = layers.Add("fall", "RectifiedLinearComponent dim=1", change(-kGain));
  const std::string repeats =
      layers.Add("repeats", "RectifiedLinearComponent dim=1",
                 fmt::format("Sum(Const(1, 1), Scale(-1, {}), Scale(-1, {}))", rise, fall));
  const std::string terms = layers.Add(
      "terms",
      fmt::format("ElementwiseProductComponent input-dim={} output-dim={}", 2 * wide, wide),
      fmt::format("Append({}, input, Const({}, 1))", layers.Add("counts", "", repeats),
                  kInverseEpsilon));
  const std::string unit = layers.Add(
      "unit", fmt::format("NormalizeComponent dim={} target-rms={}", wide, 1 / std::sqrt(wide)),
      layers.SlidingSum(terms, wide, -left, left + 1 + right));
  layers.Add("result", fmt::format("NoOpComponent dim={}", dim),
             fmt::format("Sum(input, Scale({}, {}))", -kInverseEpsilon,
                         layers.FirstColumns("mean", unit, dim)));
  ApplyConfig(network, layers.config, 0);
}

}  // namespace jebena
