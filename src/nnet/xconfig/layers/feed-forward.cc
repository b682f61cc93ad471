// Hidden layers without convolution or recurrence.
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "nnet/xconfig/layer.h"

namespace jebena::xconfig {
namespace {

// The columns of one head that tell the inputs of its window apart.
int64_t AttentionWindow(const Layer& layer) {
  const int left = layer.Int("num-left-inputs");
  const int right = layer.Int("num-right-inputs");
  Require(left >= 0 && right >= 0 && left <= kMaxDim - right,
          "num-left-inputs and num-right-inputs must be from 0 to {} together", kMaxDim);
  return left + right + 1;
}

void AttentionStep(Layer& layer) {
  const double given_scale = layer.Has("key-scale") ? layer.Number("key-scale") : 0;
  const int64_t head_dim =
      layer.Dim("value-dim") + (layer.Bool("output-context") ? AttentionWindow(layer) : 0);
  layer.Add("@.attention", "RestrictedAttention", layer.Dim("num-heads") * head_dim,
            fmt::format("num-heads key-dim value-dim num-left-inputs num-right-inputs "
                        "num-left-inputs-required num-right-inputs-required time-stride "
                        "output-context key-scale={}",
                        given_scale != 0 ? given_scale : 1 / std::sqrt(layer.Dim("key-dim"))));
}

void DropoutStep(Layer& layer) {
  if (layer.Bool("dropout-per-dim-continuous")) {
    layer.Step("@.dropout", "GeneralDropout", "dropout-proportion continuous=true");
  } else {
    layer.Step("@.dropout", layer.Bool("dropout-per-dim") ? "GeneralDropout" : "Dropout",
               "dropout-proportion");
  }
}

// Renorm is the last step wherever this option exists.
int LogStddevColumns(const Layer& layer) {
  const bool asked = layer.Has("add-log-stddev") && layer.Bool("add-log-stddev");
  return asked && layer.Steps().back() == "renorm" ? 1 : 0;
}

void AddSteps(Layer& layer) {
  for (const std::string_view step : layer.Steps()) {
    if (step == "relu") layer.Step("@.relu", "RectifiedLinear", "self-repair-scale");
    if (step == "sigmoid") layer.Step("@.sigmoid", "Sigmoid", "self-repair-scale");
    if (step == "tanh") layer.Step("@.tanh", "Tanh", "self-repair-scale");
    if (step == "batchnorm") layer.Step("@.batchnorm", "BatchNorm", "target-rms");
    if (step == "so") layer.Step("@.so", "ScaleAndOffset", "max-change=0.5");
    if (step == "dropout") DropoutStep(layer);
    if (step == "attention") AttentionStep(layer);
    if (step == "renorm") {
      layer.Add("@.renorm", "Normalize", layer.TopDim() + LogStddevColumns(layer),
                fmt::format("dim={} target-rms add-log-stddev", layer.TopDim()));
    }
  }
}

void Basic(Layer& layer) {
  const int dim = layer.OutDim();
  if (layer.FindDim("bottleneck-dim")) {
    layer.Map("@.linear", "Linear", layer.DimBelow("bottleneck-dim", dim),
              "ng-linear-options orthonormal-constraint=1 max-change learning-rate-factor");
  }
  layer.Map("@.affine", "NaturalGradientAffine", dim - LogStddevColumns(layer),
            "ng-affine-options max-change learning-rate-factor bias-stddev l2-regularize");
  AddSteps(layer);
}

// Each head gets a key, a value, and a query that is a key and a window long.
void Attention(Layer& layer) {
  const int64_t head_dim =
      2 * layer.Dim("key-dim") + layer.Dim("value-dim") + AttentionWindow(layer);
  layer.Map("@.affine", "NaturalGradientAffine", layer.Dim("num-heads") * head_dim,
            "max-change ng-affine-options learning-rate-factor l2-regularize");
  AddSteps(layer);
}

// A factorised layer: the first factor looks back in time, and the second usually ahead.
void Tdnnf(Layer& layer) {
  const int dim = layer.Dim("dim");
  const std::string& context = layer.Text("context");
  Require(context == "default" || context == "shift-left" || context == "left-only" ||
              context == "none",
          "context: expected default, shift-left, left-only or none, found {}", Quote(context));
  const int64_t stride = context == "none" ? 0 : layer.Int("time-stride");
  const std::string past = stride == 0 ? "0" : fmt::format("{},0", -stride);
  std::string second = context == "shift-left" ? past : "0";
  if (context == "default" && stride != 0) second = fmt::format("0,{}", stride);

  layer.Map(
      "@.linear", "Tdnn", layer.DimBelow("bottleneck-dim", dim),
      "l2-regularize max-change use-bias=false orthonormal-constraint=-1 time-offsets=" + past);
  layer.Map("@.affine", "Tdnn", dim, "l2-regularize max-change bias-stddev time-offsets=" + second);
  layer.Step("@.relu", "RectifiedLinear", "self-repair-scale");
  layer.Step("@.batchnorm", "BatchNorm");
  if (layer.HasDropout())
    layer.Step("@.dropout", "GeneralDropout", "dropout-proportion continuous=true");

  const double bypass = layer.Number("bypass-scale");
  Require(std::abs(bypass) <= 1, "bypass-scale must be from -1 to 1, found {}", bypass);
  if (bypass == 0) return;
  Require(dim == layer.InDim(), "dim={} differs from the input's dim {}, so set bypass-scale=0",
          dim, layer.InDim());
  layer.Read(fmt::format("Sum(Scale({}, {}), {})", bypass, layer.in(), layer.top()));
  layer.Step("@.noop", "NoOp");
}

void Prefinal(Layer& layer) {
  const int big_dim = layer.Dim("big-dim");
  layer.Map("@.affine", "NaturalGradientAffine", big_dim, "l2-regularize max-change");
  layer.Step("@.relu", "RectifiedLinear", "self-repair-scale");
  layer.Step("@.batchnorm1", "BatchNorm");
  layer.Map("@.linear", "Linear", layer.DimBelow("small-dim", big_dim),
            "l2-regularize max-change orthonormal-constraint=-1");
  layer.Step("@.batchnorm2", "BatchNorm");
}

// `mean+stddev(-99:3:9:99)`.
struct StatsConfig {
  explicit StatsConfig(std::string_view text) {
    const size_t open = text.find('(');
    const std::string_view kind = Trim(text.substr(0, open));
    has_stddev = kind.starts_with("mean+stddev");
    has_count = kind.ends_with("+count");
    const bool is_known =
        kind == fmt::format("mean{}{}", has_stddev ? "+stddev" : "", has_count ? "+count" : "");
    std::vector<int> numbers;
    if (open != std::string_view::npos && text.ends_with(')')) {
      numbers = ParseList<int>(text.substr(open + 1, text.size() - open - 2), ':');
    }
    Require(is_known && numbers.size() == 4 && numbers[0] <= 0 && numbers[0] >= -kMaxTime &&
                numbers[3] >= 0,
            "expected mean[+stddev][+count](-LEFT:INPUT-PERIOD:PERIOD:RIGHT), found {}",
            Quote(text));
    left = -numbers[0];
    input_period = numbers[1];
    period = numbers[2];
    right = numbers[3];
    Require(input_period > 0 && period > 0 && period % input_period == 0 && left % period == 0 &&
                right % period == 0,
            "both contexts must be multiples of the period {}, and that of the input period {}",
            period, input_period);
  }

  bool has_stddev;
  bool has_count;
  int left;
  int input_period;
  int period;
  int right;
};

void Stats(Layer& layer) {
  const std::string& text = layer.Text("config");
  const StatsConfig stats = WithContext("config", [&] { return StatsConfig(text); });
  const int moments = layer.InDim() * (stats.has_stddev ? 2 : 1);
  const int counts = stats.has_count ? 1 : 0;
  const int dim = layer.FindDim("dim").value_or(moments + counts);
  Require(dim == moments + counts, "dim={}, but the statistics have dim {}", dim, moments + counts);

  layer.Add(fmt::format("@-extraction-{}-{}", stats.left, stats.right), "StatisticsExtraction",
            moments + 1,
            fmt::format("input-dim={} input-period={} output-period={} include-variance={}",
                        layer.InDim(), stats.input_period, stats.period, stats.has_stddev));
  layer.Add(
      fmt::format("@-pooling-{}-{}", stats.left, stats.right), "StatisticsPooling", dim,
      fmt::format("input-dim={} input-period={} left-context={} right-context={} "
                  "num-log-count-features={} output-stddevs={}",
                  moments + 1, stats.period, stats.left, stats.right, counts, stats.has_stddev));
  layer.Read(fmt::format("Round({}, {})", layer.top(), stats.period));
}

}  // namespace

std::vector<LayerType> FeedForwardLayers() {
  return {
      {"relu-layer relu-renorm-layer relu-batchnorm-layer relu-dropout-layer "
       "relu-batchnorm-dropout-layer relu-batchnorm-so-layer batchnorm-so-relu-layer "
       "batchnorm-layer sigmoid-layer tanh-layer",
       "An optional linear bottleneck, affine, then the steps in the type's name; so is a "
       "trained scale and offset.",
       "dim max-change=0.75 learning-rate-factor bias-stddev l2-regularize ng-affine-options "
       "self-repair-scale=1e-05 target-rms=1 add-log-stddev=false dropout-proportion=0.5 "
       "dropout-per-dim=false dropout-per-dim-continuous=false bottleneck-dim ng-linear-options",
       Basic},
      {"tdnnf-layer",
       "Two factors that each read two frames, ReLU, batch-norm, dropout, and the scaled input "
       "added. With the stride s, the first factor reads t - s and t. The second reads t and t + "
       "s, the same as the first with context=shift-left, or t alone with left-only. With none, "
       "both read t alone.",
       "dim! bottleneck-dim! time-stride=1 context=default bypass-scale=0.66 dropout-proportion=-1 "
       "l2-regularize=0 max-change=0.75 self-repair-scale=1e-05 bias-stddev",
       Tdnnf},
      {"prefinal-layer", "Affine, ReLU, batch-norm, linear, batch-norm.",
       "big-dim! small-dim! l2-regularize=0 max-change=0.75 self-repair-scale=1e-05", Prefinal},
      {"stats-layer",
       "Pools over time, as config=mean+stddev+count(-L:p:q:R) says; +stddev and +count are "
       "optional. Every q frames it pools every p-th frame from t - L to t + R, as far as the "
       "input goes.",
       "config! dim", Stats},
      {"attention-renorm-layer attention-relu-renorm-layer attention-relu-batchnorm-layer "
       "relu-renorm-attention-layer",
       "Affine, then the steps in the type's name; attention is over a window of frames. "
       "key-scale is 1 / sqrt(key-dim), max-change wins over ng-affine-options, and dim and "
       "dropout-proportion are ignored.",
       "key-dim! value-dim! num-left-inputs! num-right-inputs! num-heads=1 time-stride=1 "
       "num-left-inputs-required=-1 num-right-inputs-required=-1 output-context=true key-scale "
       "max-change=0.75 learning-rate-factor=1 l2-regularize=0 ng-affine-options "
       "self-repair-scale=1e-05 target-rms=1 dim dropout-proportion",
       Attention},
  };
}

}  // namespace jebena::xconfig
