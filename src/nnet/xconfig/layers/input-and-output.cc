// The layers at the two ends of a network.
#include <algorithm>
#include <cmath>

#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void Input(Layer& layer) {
  layer.WriteTo({&Expansion::final, &Expansion::reference, &Expansion::initial});
  layer.Input(layer.Dim("dim"));
}

void Output(Layer& layer) {
  layer.Output("@", layer.Int("output-delay"), layer.Text("objective-type"));
}

void OutputLayer(Layer& layer) {
  const int dim = layer.OutDim();
  if (layer.FindDim("bottleneck-dim")) {
    const double constraint = layer.Number("orthonormal-constraint");
    Require(constraint > 0, "orthonormal-constraint must be positive here, found {}", constraint);
    layer.Map("@.linear", "Linear", layer.DimBelow("bottleneck-dim", std::min(dim, layer.InDim())),
              fmt::format("ng-linear-options orthonormal-constraint param-stddev={} "
                          "max-change=0.75 learning-rate-factor l2-regularize",
                          constraint / std::sqrt(layer.InDim())));
  }
  layer.Map("@.affine", "NaturalGradientAffine", dim,
            "ng-affine-options learning-rate-factor l2-regularize max-change param-stddev "
            "bias-stddev");
  if (layer.Bool("include-log-softmax")) layer.Step("@.log-softmax", "LogSoftmax");
  Output(layer);
}

}  // namespace

std::vector<LayerType> InputAndOutputLayers() {
  return {
      {.names = "input", .options = "dim!", .expand = Input, .has_input = false},
      {"output", "objective-type=linear output-delay=0 dim", Output},
      {"output-layer",
       "dim include-log-softmax=true objective-type=linear output-delay=0 max-change=1.5 "
       "param-stddev=0 bias-stddev=0 learning-rate-factor l2-regularize ng-affine-options "
       "bottleneck-dim orthonormal-constraint=1 ng-linear-options",
       OutputLayer},
  };
}

}  // namespace jebena::xconfig
