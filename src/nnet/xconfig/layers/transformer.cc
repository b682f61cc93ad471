// The layers of the Transformer (Vaswani et al., 2017) and of the Conformer (Gulati et al., 2020).
#include <cmath>

#include "nnet/xconfig/layer.h"
#include "nnet/xconfig/registry.h"

namespace jebena::xconfig {
namespace {

constexpr std::string_view kUpdate = "max-change l2-regularize learning-rate-factor";

void Project(Layer& layer, const std::string& name, int64_t dim, double gain = 1) {
  layer.Map(
      name, "NaturalGradientAffine", dim,
      fmt::format("param-stddev={:g} bias-stddev=0 {}", gain / std::sqrt(layer.TopDim()), kUpdate));
}

void Normalize(Layer& layer, const std::string& name) {
  layer.Step(name, "LayerNorm", "max-change learning-rate-factor");
}

void Dropout(Layer& layer, const std::string& name) {
  if (layer.HasDropout())
    layer.Step(name, "GeneralDropout",
               "dropout-proportion continuous=true time-period=$dropout-period");
}

enum class NormPlace { kFirst, kLast };

// x + scale * body(x), with a layer norm before the body or after the sum.
template <class Body>
void Residual(Layer& layer, const std::string& name, NormPlace norm, double scale,
              const Body& body) {
  const int dim = layer.TopDim();
  const std::string input = layer.top();
  if (norm == NormPlace::kFirst) Normalize(layer, name + ".norm");
  body();
  // A new layer passes its input on. If it mixed frames, training would be slow to find alignments.
  constexpr double kGain = 0.05;
  Project(layer, name + ".out", dim, kGain);
  Dropout(layer, name + ".dropout");
  layer.Read(scale == 1 ? fmt::format("Sum({}, {})", input, layer.top())
                        : fmt::format("Sum({}, Scale({}, {}))", input, scale, layer.top()));
  norm == NormPlace::kFirst ? layer.Step(name, "NoOp") : Normalize(layer, name + ".norm");
}

void AddAttention(Layer& layer, NormPlace norm) {
  const int dim = layer.TopDim();
  const int heads = layer.Dim("num-heads");
  Require(dim % heads == 0, "num-heads={} does not divide the dim {}", heads, dim);
  const bool is_relative = layer.Text("positions") == "relative";
  const int64_t terms = is_relative ? int64_t{2} * layer.Dim("max-distance") + 1 : 0;
  Residual(layer, "@.attention", norm, 1, [&] {
    Project(layer, "@.attention.in", int64_t{3} * dim + heads * terms);
    layer.Add("@.attention.heads", "SelfAttention", dim,
              fmt::format("head-dim={} num-heads positions max-distance num-left-inputs "
                          "num-right-inputs time-stride",
                          dim / heads));
  });
}

void AddFeedForward(Layer& layer, const std::string& name, NormPlace norm, double scale,
                    std::string_view activation) {
  const int64_t hidden = layer.FindDim("hidden-dim").value_or(4 * layer.TopDim());
  Residual(layer, name, norm, scale, [&] {
    Project(layer, name + ".in", hidden);
    layer.Step(name + ".activation", activation);
  });
}

// Layer norm stands for the paper's batch-norm, so that a sequence does not depend on others.
void AddConvolution(Layer& layer) {
  const int dim = layer.TopDim();
  Residual(layer, "@.convolution", NormPlace::kFirst, 1, [&] {
    Project(layer, "@.convolution.in", int64_t{2} * dim);
    layer.Add("@.convolution.glu", "Glu", dim, fmt::format("dim={}", dim));
    layer.Map("@.convolution.depthwise", "TimeConvolution", dim,
              fmt::format("num-groups={} kernel-size time-stride {}", dim, kUpdate));
    Normalize(layer, "@.convolution.depthwise-norm");
    layer.Step("@.convolution.activation", "Silu");
  });
}

// Gives the input the layer's dim, and a name that sums can use.
void Begin(Layer& layer) {
  layer.OutDim() == layer.InDim() ? layer.Step("@.input", "NoOp")
                                  : Project(layer, "@.input", layer.OutDim());
}

void Transformer(Layer& layer) {
  const NormPlace norm = layer.Bool("norm-first") ? NormPlace::kFirst : NormPlace::kLast;
  Begin(layer);
  AddAttention(layer, norm);
  AddFeedForward(layer, "@.feed-forward", norm, 1, "Gelu");
}

void Conformer(Layer& layer) {
  Begin(layer);
  AddFeedForward(layer, "@.feed-forward1", NormPlace::kFirst, 0.5, "Silu");
  AddAttention(layer, NormPlace::kFirst);
  AddConvolution(layer);
  AddFeedForward(layer, "@.feed-forward2", NormPlace::kFirst, 0.5, "Silu");
  Normalize(layer, "@.norm");
}

}  // namespace

std::vector<LayerType> TransformerLayers() {
  const std::string shared =
      "dim hidden-dim num-heads=4 positions=rotary max-distance=16 num-left-inputs=-1 "
      "num-right-inputs=-1 time-stride=1 dropout-proportion=-1 dropout-period=0 max-change=0.75 "
      "l2-regularize learning-rate-factor";
  return {
      {"transformer-layer",
       "Self-attention, then a feed-forward block with GELU. Each is added to its input, with a "
       "layer norm before it or else after the sum. If dim is not the input's, an affine map "
       "comes first; hidden-dim is four times dim. Give time-stride the network's subsampling "
       "factor, so that the layer runs on those frames alone. positions is rotary, relative or "
       "none. num-left-inputs and num-right-inputs limit attention to a window, which makes its "
       "time linear in the length. Dropout scales each block's result, with one mask per "
       "sequence or per dropout-period frames.",
       "norm-first=true " + shared, Transformer},
      {"conformer-layer",
       "Half a feed-forward block, self-attention, a gated depthwise convolution, the other "
       "half, and a layer norm. The convolution too has a layer norm, in place of batch-norm. "
       "The options are as for transformer-layer.",
       "kernel-size=15 " + shared, Conformer},
      {"layer-norm-layer", "A layer norm, as belongs after layers with norm-first.",
       "max-change=0.75 learning-rate-factor", [](Layer& layer) { Normalize(layer, "@"); }},
  };
}

}  // namespace jebena::xconfig
