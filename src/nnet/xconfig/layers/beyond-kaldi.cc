// Layers with the components that Kaldi lacks: masks, global pooling and Gaussian sampling.
#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

void Mask(Layer& layer) { layer.Step("@", "Mask", "state"); }
void GlobalPooling(Layer& layer) { layer.Step("@", "GlobalPooling", "mode p"); }

void SetMaskState(Layer& layer) {
  const std::string& state = layer.Text("mask");
  Require(state == "active" || state == "passthrough" || state == "none",
          "mask: expected active, passthrough or none, found {}", Quote(state));
  if (state != "none") layer.Step("@.mask", "Mask", "state=$mask");
}

void AddLstm(Layer& layer, std::string_view name, int delay) {
  layer.Nest(name, "fast-lstm-layer",
             fmt::format("delay={} cell-dim l2-regularize clipping-threshold zeroing-threshold "
                         "zeroing-interval decay-time ng-affine-options=$ng-affine-options "
                         "lstm-nonlinearity-options={}",
                         delay,
                         layer.Bool("peepholes")
                             ? "$lstm-nonlinearity-options"
                             : R"("param-stddev=0 learning-rate-factor=0 learning-rate=0")"));
}

void MaskedLstm(Layer& layer) {
  SetMaskState(layer);
  AddLstm(layer, "@", layer.Int("delay"));
}

void Blstm(Layer& layer) {
  const int stride = layer.Dim("time-stride");
  SetMaskState(layer);
  const std::string input = layer.top();
  AddLstm(layer, "@.forward", -stride);
  const std::string forward = layer.top();
  layer.Read(input);
  AddLstm(layer, "@.backward", stride);
  layer.Read(fmt::format("Sum({}, {})", forward, layer.top()));
}

// Its small weights start the code near the prior.
void Vae(Layer& layer) {
  const int dim = layer.Dim("dim");
  layer.Map("@.affine", "NaturalGradientAffine", int64_t{2} * dim,
            "ng-affine-options max-change l2-regularize param-stddev bias-stddev=0");
  layer.Add("@.sample", "GaussianSample", dim + 1, "dim");
  layer.Range("@.kl", "@.sample", dim, 1);
  layer.Output(layer.Text("kl-output"), 0, "linear");
  layer.Range("@.z", "@.sample", 0, dim);
}

}  // namespace

std::vector<LayerType> LayersBeyondKaldi() {
  const std::string lstm =
      "cell-dim peepholes=true l2-regularize=0 clipping-threshold=30 zeroing-threshold=15 "
      "zeroing-interval=20 decay-time=-1 ng-affine-options=max-change=1.5 "
      "lstm-nonlinearity-options=max-change=0.75";
  return {
      {"mask-layer",
       "Above it, masked frames are left out (state=active) or computed from zeros "
       "(state=passthrough).",
       "state!", Mask},
      {"global-pooling-layer",
       "One row per sequence, at t = 0. The mode is max, avg, sum, pnorm, first or last.",
       "mode=max p=2", GlobalPooling},
      {"masked-lstm-layer",
       "A mask-layer with the state in mask, unless that is none, then a fast-lstm-layer. "
       "peepholes=false holds those at 0, in place of lstm-nonlinearity-options.",
       "mask=passthrough delay=-1 " + lstm, MaskedLstm},
      {"blstm-layer", "As masked-lstm-layer, with the sum of two LSTMs, N.forward and N.backward.",
       "mask=active time-stride=1 " + lstm, Blstm},
      {"vae-layer",
       "The code of a variational autoencoder: affine, then a sample. It also makes an output of "
       "minus the KL divergence.",
       "dim! kl-output=output-kl max-change=0.75 param-stddev=0.01 l2-regularize "
       "ng-affine-options",
       Vae},
  };
}

}  // namespace jebena::xconfig
