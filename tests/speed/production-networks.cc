#include "speed/production-networks.h"

#include <fmt/format.h>

#include "nnet/network/edits.h"
#include "nnet/xconfig/xconfig.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

constexpr std::string_view kL2 = "l2-regularize=0.008";

std::string FactorisedLayer(const Shape& shape, int number, int stride, float bypass = 0.75) {
  return fmt::format(
      "tdnnf-layer name=tdnnf{} {} dropout-proportion=0.1 bypass-scale={} dim={} "
      "bottleneck-dim={} time-stride={}\n",
      number, kL2, bypass, shape.dim, shape.bottleneck, stride);
}

std::string Outputs(const Shape& shape, std::string_view chain, std::string_view xent) {
  return fmt::format(
      "output-layer name=output input={1} include-log-softmax=false dim={0} {3}\n"
      "output-layer name=output-xent input={2} dim={0} learning-rate-factor=5 {3}\n",
      shape.outputs, chain, xent, kL2);
}

std::string PrefinalsAndOutputs(const Shape& shape) {
  return fmt::format(
             "linear-component name=prefinal-l dim={1} {2} orthonormal-constraint=-1\n"
             "prefinal-layer name=prefinal-chain input=prefinal-l {2} big-dim={0} small-dim={1}\n"
             "prefinal-layer name=prefinal-xent input=prefinal-l {2} big-dim={0} small-dim={1}\n",
             shape.dim, shape.bottleneck * 8 / 5, kL2) +
         Outputs(shape, "prefinal-chain", "prefinal-xent");
}

std::string Tdnnf(const Shape& shape) {
  std::string layers = fmt::format(
      "relu-batchnorm-dropout-layer name=tdnn1 input=Append(-1,0,1) {} dropout-proportion=0.1 "
      "dropout-per-dim-continuous=true dropout-per-dim=true dim={}\n",
      kL2, shape.dim);
  for (int layer = 2; layer <= shape.layers; ++layer)
    layers += FactorisedLayer(shape, layer, layer < 5 ? 1 : layer == 5 ? 0 : kSubsampling);
  return layers + PrefinalsAndOutputs(shape);
}

std::string TdnnLstm(const Shape& shape) {
  const int dim = shape.dim * 2 / 3;
  std::string layers;
  int count = 0;
  const auto add_tdnn = [&](std::string_view offsets) {
    layers += fmt::format("relu-batchnorm-layer name=tdnn{} input=Append({}) dim={}\n", ++count,
                          offsets, dim);
  };
  add_tdnn("-2,-1,0,1,2");
  for (int lstm = 1; lstm <= 3; ++lstm) {
    for (int tdnn = 0; tdnn < 2; ++tdnn) add_tdnn(lstm == 1 ? "-1,0,1" : "-3,0,3");
    layers += fmt::format(
        "fast-lstmp-layer name=lstm{0} cell-dim={1} recurrent-projection-dim={2} "
        "non-recurrent-projection-dim={2} delay=-3 decay-time=20\n",
        lstm, dim, dim / 4);
  }
  return layers + Outputs(shape, "lstm3", "lstm3");
}

std::string CnnTdnn(const Shape& shape) {
  std::string layers;
  int height = kFeatures;
  for (int layer = 1; layer <= 6; ++layer) {
    const int step = layer == 3 || layer == 5 ? 2 : 1;
    layers += fmt::format(
        "conv-relu-batchnorm-layer name=cnn{} {} height-in={} height-out={} "
        "height-subsample-out={} time-offsets=-1,0,1 height-offsets=-1,0,1 num-filters-out={}\n",
        layer, kL2, height, height / step, step, shape.dim / 24 * kFeatures / (height / step));
    height /= step;
  }
  layers += FactorisedLayer(shape, 7, 0, 0);
  for (int layer = 8; layer <= shape.layers + 1; ++layer)
    layers += FactorisedLayer(shape, layer, kSubsampling);
  return layers + PrefinalsAndOutputs(shape);
}

// 12 layers of 512 with 8 heads, at the default shape.
std::string Conformer(const Shape& shape) {
  constexpr int kHeadDim = 64;
  const int heads = CeilDivide(shape.dim / 3, kHeadDim);
  std::string layers =
      fmt::format("relu-layer name=front input=Append(-2,-1,0,1,2) dim={}\n", heads * kHeadDim);
  for (int layer = 1; layer <= CeilDivide(shape.layers * 2, 3); ++layer) {
    layers += fmt::format(
        "conformer-layer name=conformer{} num-heads={} time-stride={} dropout-proportion=0.1\n",
        layer, heads, kSubsampling);
  }
  return layers + "no-op-component name=top\n" + Outputs(shape, "top", "top");
}

}  // namespace

TrainerOptions TrainerOptionsFor(std::string_view name) {
  return name == "conformer" ? TrainerOptions{.optimizer = "adamw"} : TrainerOptions();
}

void Shape::Bind(Options& options) {
  options.Bind("dim", dim, "The width of a layer");
  options.Bind("bottleneck", bottleneck, "The width between its two factors");
  options.Bind("layers", layers, "All but the first are factorised");
  options.Bind("outputs", outputs, "The number of pdfs");
  options.Bind("minibatch-size", sequences, "Chunks per minibatch");
  options.Bind("frames", frames, "Frames per chunk; every third has a label");
}

Network ProductionNetwork(std::string_view name, const Shape& shape) {
  const std::map<std::string_view, std::string (*)(const Shape&)> networks = {
      {"tdnn-f", Tdnnf}, {"tdnn-lstm", TdnnLstm}, {"cnn-tdnn", CnnTdnn}, {"conformer", Conformer}};
  Require(networks.contains(name), "--network: expected {}", kNetworkNames);
  const auto layers = networks.at(name);
  ScratchFolder folder;
  Network network;
  ApplyConfigOrXconfig(
      network,
      folder.Write("xconfig", fmt::format("input name=input dim={}\n{}", kFeatures, layers(shape))),
      1);
  return network;
}

}  // namespace jebena
