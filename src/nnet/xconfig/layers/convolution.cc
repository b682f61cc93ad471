// Layers over images: a row holds, for each height in turn, the value of every filter.
#include "base/integers.h"
#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

// Beside max-change.
constexpr std::string_view kTuning =
    "param-stddev bias-stddev l2-regularize use-natural-gradient rank-in rank-out alpha-in "
    "alpha-out num-minibatches-history";

void Convolve(Layer& layer, std::string_view name, int64_t dim, std::string_view shape) {
  layer.Add(name, "TimeHeightConvolution", dim, fmt::format("{} max-change {}", shape, kTuning));
}

// Returns the number of filters that it gives.
int ConvStep(Layer& layer, int filters_in) {
  const int height_in = layer.Dim("height-in");
  const int64_t height = layer.Dim("height-out");
  const int64_t covered = height * layer.Dim("height-subsample-out");
  const int least = height_in - Size(Split(layer.Text("height-offsets"), ','));
  Require(covered >= least && covered <= height_in,
          "height-out times height-subsample-out is {}; expected {} to {}", covered, least,
          height_in);
  const int filters = layer.Dim("num-filters-out");
  Convolve(
      layer, "@.conv", height * filters,
      fmt::format("num-filters-in={} num-filters-out height-in height-out height-subsample-out "
                  "height-offsets time-offsets required-time-offsets learning-rate-factor",
                  filters_in));
  return filters;
}

void Convolution(Layer& layer) {
  int filters = layer.InDimOver("height-in");
  for (const std::string_view step : layer.Steps()) {
    const std::string blocks = fmt::format("block-dim={}", filters);
    if (step == "conv") filters = ConvStep(layer, filters);
    if (step == "batchnorm") layer.Step("@.batchnorm", "BatchNorm", blocks + " target-rms");
    if (step == "renorm") layer.Step("@.renorm", "Normalize", "target-rms");
    if (step == "dropout") layer.Step("@.dropout", "Dropout", "dropout-proportion");
    if (step == "so") layer.Step("@.so", "ScaleAndOffset", blocks);
    if (step == "relu") {
      layer.Step("@.relu", "RectifiedLinear",
                 blocks + " self-repair-scale self-repair-lower-threshold");
    }
  }
}

// Periods of 0 make a 1 x 1 convolution.
void ResStage(Layer& layer, int stage, int filters, int height_period, int time_period) {
  const auto offsets = [](int period) {
    return period == 0 ? "0" : fmt::format("-{0},0,{0}", period);
  };
  const int height = layer.Dim("height");
  const int filters_in = layer.TopDim() / height;
  layer.Step(fmt::format("@.relu{}", stage), "RectifiedLinear",
             fmt::format("block-dim={} self-repair-scale "
                         "self-repair-lower-threshold=$self-repair-lower-threshold{}",
                         filters_in, stage));
  layer.Step(fmt::format("@.batchnorm{}", stage), "BatchNorm",
             fmt::format("block-dim={}", filters_in));
  Convolve(layer, fmt::format("@.conv{}", stage), int64_t{height} * filters,
           fmt::format("num-filters-in={0} num-filters-out={1} height-in={2} height-out={2} "
                       "height-offsets={3} time-offsets={4} {5}",
                       filters_in, filters, height, offsets(height_period), offsets(time_period),
                       layer.Bool("allow-zero-padding") ? "required-time-offsets=0" : ""));
}

void ResBlock(Layer& layer) {
  const int filters = layer.InDimOver("height");
  Require(layer.FindDim("num-filters").value_or(filters) == filters,
          "num-filters must be the input's number of filters, which is {}", filters);
  const int height_period = layer.Dim("height-period");
  const int time_period = layer.Dim("time-period");
  if (const std::optional<int> bottleneck = layer.FindDim("num-bottleneck-filters")) {
    ResStage(layer, 1, *bottleneck, 0, 0);
    ResStage(layer, 2, *bottleneck, height_period, time_period);
    ResStage(layer, 3, filters, 0, 0);
  } else {
    for (const int stage : {1, 2}) ResStage(layer, stage, filters, height_period, time_period);
  }

  const std::string& source = layer.Text("bypass-source");
  if (source == "noop") {
    layer.Read(fmt::format("Sum({}, {})", layer.in(), layer.top()));
    return layer.Step("@.noop", "NoOp");
  }
  Require(source == "input" || source == "relu" || source == "batchnorm",
          "bypass-source: expected noop, input, relu or batchnorm, found {}", Quote(source));
  layer.Read(fmt::format("Sum({}, {})", layer.top(),
                         source == "input" ? layer.in() : "@." + source + '1'));
}

}  // namespace

std::vector<LayerType> ConvolutionLayers() {
  return {
      {"conv-layer conv-relu-layer conv-renorm-layer conv-relu-renorm-layer "
       "conv-relu-dropout-layer "
       "conv-relu-batchnorm-layer conv-relu-batchnorm-dropout-layer conv-relu-batchnorm-so-layer "
       "relu-conv-layer relu-conv-renorm-layer relu-batchnorm-conv-layer batchnorm-conv-layer "
       "batchnorm-conv-relu-layer relu-noconv-layer relu-batchnorm-noconv-layer",
       "The steps in the type's name. A row is an image column: for each height in turn, the "
       "value of every filter. A noconv layer needs height-in alone.",
       fmt::format("height-in! height-out! num-filters-out! height-offsets! time-offsets! "
                   "required-time-offsets height-subsample-out=1 self-repair-scale=2e-05 "
                   "self-repair-lower-threshold=0.05 target-rms=1 dropout-proportion=0.5 "
                   "learning-rate-factor max-change=0.75 {}",
                   kTuning),
       Convolution},
      {"res-block",
       "Twice ReLU, batch-norm and a 3 x 3 convolution; with a bottleneck, 1 x 1, 3 x 3 and 1 x "
       "1. To that it adds its bypass-source: the input (noop, input), or its first relu or "
       "batchnorm.",
       fmt::format("height! num-filters num-bottleneck-filters time-period=1 height-period=1 "
                   "allow-zero-padding=true bypass-source=noop self-repair-scale=2e-05 "
                   "self-repair-lower-threshold1=0.05 self-repair-lower-threshold2=0.05 "
                   "self-repair-lower-threshold3=0.05 max-change=0.75 {}",
                   kTuning),
       ResBlock},
  };
}

}  // namespace jebena::xconfig
