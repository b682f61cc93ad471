// Layers that are one node, which has the layer's name.
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void Linear(Layer& layer) {
  layer.Map("@", "Linear", layer.Dim("dim"),
            "max-change orthonormal-constraint l2-regularize param-stddev learning-rate-factor");
}

void Affine(Layer& layer) {
  layer.Map("@", "NaturalGradientAffine", layer.Dim("dim"),
            "max-change orthonormal-constraint l2-regularize param-stddev bias-stddev");
}

// As in Kaldi, its learning-rate-factor has no effect.
void AffineLayer(Layer& layer) {
  if (layer.Has("learning-rate-factor") && layer.Number("learning-rate-factor") != 1) {
    layer.Warn("learning-rate-factor has no effect here; put it in ng-affine-options");
  }
  layer.Map("@", "NaturalGradientAffine", layer.OutDim(),
            "param-stddev bias-stddev bias-mean max-change l2-regularize ng-affine-options");
}

void BatchNorm(Layer& layer) { layer.Step("@", "BatchNorm", "target-rms"); }
void Renorm(Layer& layer) { layer.Step("@", "Normalize", "target-rms"); }
void NoOp(Layer& layer) { layer.Step("@", "NoOp"); }

constexpr std::string_view kPerElement =
    "max-change l2-regularize param-mean param-stddev learning-rate-factor";

void Scale(Layer& layer) { layer.Step("@", "NaturalGradientPerElementScale", kPerElement); }
void Offset(Layer& layer) { layer.Step("@", "PerElementOffset", kPerElement); }

void DimRange(Layer& layer) {
  layer.Range("@", layer.in(), layer.Int("dim-offset"), layer.Dim("dim"));
}

void ChannelAverage(Layer& layer) {
  const int dim = layer.Dim("dim");
  const int blocks = layer.InDimOver("dim");
  layer.Map("@", "SumBlock", dim, fmt::format("scale={}", 1.0 / blocks));
}

}  // namespace

std::vector<LayerType> SingleComponentLayers() {
  const std::string per_element =
      "max-change=0.75 l2-regularize param-mean param-stddev learning-rate-factor";
  return {
      {"linear-component", "W x.",
       "dim! max-change=0.75 orthonormal-constraint l2-regularize param-stddev "
       "learning-rate-factor",
       Linear},
      {"affine-component", "W x + b.",
       "dim! max-change=0.75 orthonormal-constraint l2-regularize param-stddev bias-stddev",
       Affine},
      {"affine-layer",
       "W x + b. As in Kaldi, the layer's own options win over ng-affine-options, and its "
       "learning-rate-factor has no effect.",
       "dim param-stddev bias-stddev=1 bias-mean=0 max-change=0.75 l2-regularize=0 "
       "learning-rate-factor ng-affine-options",
       AffineLayer},
      {"batchnorm-component", "Batch normalisation.", "target-rms=1 include-in-init=false",
       BatchNorm},
      {"renorm-component", "Scales each row to a fixed RMS.", "target-rms=1", Renorm},
      {"no-op-component", "Gives a descriptor a name.", "", NoOp},
      {"scale-component", "A trained scale per column.", per_element, Scale},
      {"offset-component", "A trained offset per column.", per_element, Offset},
      {"dim-range-component", "Some columns of one node.", "dim! dim-offset=0", DimRange},
      {"channel-average-layer", "The mean of the input's blocks of dim columns.", "dim!",
       ChannelAverage},
  };
}

}  // namespace jebena::xconfig
