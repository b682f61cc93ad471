// The layers at the two ends of a network.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void Input(Layer& layer) {
  layer.WriteTo({&Expansion::final, &Expansion::reference, &Expansion::initial});
  layer.Input(layer.Dim("dim"));
}

void Output(Layer& layer) {
  const std::string objective = layer.Text("objective-type");
  Require(objective == "linear" || objective == "quadratic",
          "objective-type: expected linear or quadratic, found {}", Quote(objective));
  layer.Output("@", layer.Int("output-delay"), objective);
}

// The additive margin of Wang, Cheng, Liu and Liu, IEEE Signal Processing Letters 2018.
void MarginSoftmaxLayer(Layer& layer) {
  layer.Map("@.cosine", "Cosine", layer.Dim("dim"), "scale learning-rate-factor max-change");
  layer.Output("@", 0,
               fmt::format("softmax margin={}", layer.Number("scale") * layer.Number("margin")));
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
      {.names = "input",
       .meaning = "Data from outside.",
       .options = "dim!",
       .expand = Input,
       .has_input = false},
      {"output", "Makes its input an output. dim is ignored.",
       "objective-type=linear output-delay=0 dim", Output},
      {"output-layer", "An optional linear bottleneck, affine, log-softmax, and an output.",
       "dim include-log-softmax=true objective-type=linear output-delay=0 max-change=1.5 "
       "param-stddev=0 bias-stddev=0 learning-rate-factor l2-regularize ng-affine-options "
       "bottleneck-dim orthonormal-constraint=1 ng-linear-options",
       OutputLayer},
      {"margin-softmax-layer",
       "An output of cosines, trained with an additive margin, as for speakers.",
       "dim! scale=30 margin=0.2 max-change=1.5 learning-rate-factor", MarginSoftmaxLayer},
  };
}

}  // namespace jebena::xconfig
