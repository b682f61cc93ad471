#include "exchange/hugging-face/wav2vec2.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "base/integers.h"
#include "base/limits.h"
#include "exchange/hugging-face/safetensors.h"
#include "exchange/hugging-face/vocabulary.h"
#include "nnet/components/component-io.h"
#include "nnet/components/registry.h"
#include "nnet/config-line.h"
#include "nnet/network/validate.h"

namespace jebena::hugging_face {
namespace {

constexpr int kMaxLayers = 256;
constexpr int kMaxKernel = 1024;
constexpr int kMaxSpan = 4096;  // Of the frames that one output of the convolutions reads.

void RequireSupported(const JsonObject& config) {
  const std::string type = config.Text("model_type");
  Require(type == "wav2vec2", R"({}: only the model_type "wav2vec2" can be imported, found {})",
          config.place(), Quote(type));
  Require(!config.Bool("add_adapter", false) && !config.Has("adapter_attn_dim"),
          "{}: a model with adapters cannot be imported", config.place());
}

// The type of component.
std::string_view Activation(const JsonObject& config, const std::string& key) {
  const std::string name = config.Text(key, "gelu");
  if (name == "relu") return "RectifiedLinear";
  if (name == "silu" || name == "swish") return "Silu";
  Require(name == "gelu", "{}: {}: expected gelu, relu or silu, found {}", config.place(),
          Quote(key), Quote(name));
  return "Gelu";
}

// Each step adds a component that reads the top, and becomes the top.
class Builder {
 public:
  Builder(const JsonObject& config, Safetensors& weights)
      : config_(config),
        weights_(weights),
        prefix_(weights.Has("wav2vec2.feature_projection.projection.weight") ? "wav2vec2." : ""),
        hidden_(config.Int("hidden_size", 1, kMaxDim / 4)),
        epsilon_(config.Number("layer_norm_eps", kDefaultEpsilon)),
        is_norm_first_(config.Bool("do_stable_layer_norm", false)) {}

  // Returns the samples of a frame.
  int AddConvolutions() {
    const std::vector<int64_t> dims = config_.Ints("conv_dim", 1, kMaxDim / kMaxKernel);
    const std::vector<int64_t> kernels = config_.Ints("conv_kernel", 1, kMaxKernel);
    const std::vector<int64_t> strides = config_.Ints("conv_stride", 1, kMaxKernel);
    const std::string norm = config_.Text("feat_extract_norm", "group");
    Require(!dims.empty() && dims.size() <= kMaxLayers && kernels.size() == dims.size() &&
                strides.size() == dims.size(),
            "{}: conv_dim, conv_kernel and conv_stride must be lists of one length, up to {}",
            config_.place(), kMaxLayers);
    Require(strides[0] > 1 && kernels[0] % strides[0] == 0,
            "{}: the first conv_stride must be above 1, and divide the first conv_kernel",
            config_.place());
    Require(norm == "group" || norm == "layer",
            R"({}: "feat_extract_norm": expected group or layer, found {})", config_.place(),
            Quote(norm));

    int64_t span = kernels[0] / strides[0];
    for (int i = 0; i < Size(dims); ++i) {
      const std::string name = fmt::format("layer0.conv{}", i + 1);
      const std::string source = fmt::format("{}feature_extractor.conv_layers.{}.", prefix_, i);
      const auto dim = static_cast<int>(dims[i]);
      const auto kernel = static_cast<int>(kernels[i]);
      const auto stride = static_cast<int>(strides[i]);
      if (i > 0) span += int64_t{step_} * (kernel - 1);
      Require(span <= kMaxSpan && (i == 0 || step_ * stride <= kMaxSpan),
              "{}: the convolutions span more than {} frames", config_.place(), kMaxSpan);
      i == 0 ? AddFirstConvolution(name, source, dim, kernel, stride)
             : AddConvolution(name, source, dim, kernel, stride);
      if (norm == "layer") AddNorm(name + ".norm", source + "layer_norm.", kDefaultEpsilon);
      if (norm == "group" && i == 0)
        AddNorm(name + ".norm", source + "layer_norm.", kDefaultEpsilon, "GroupNorm",
                fmt::format("num-groups={}", dim));
      Step(name + ".activation", Activation(config_, "feat_extract_activation"));
    }
    return static_cast<int>(strides[0]);
  }

  void AddEncoder() {
    const std::string encoder = prefix_ + "encoder.";
    AddNorm("layer0.norm", prefix_ + "feature_projection.layer_norm.", epsilon_);
    AddAffine("layer0.projection", {prefix_ + "feature_projection.projection."}, hidden_);
    Residual([&] { AddPositions(encoder + "pos_conv_embed.conv."); });
    is_norm_first_ ? Step("layer0", "NoOp") : AddNorm("layer0", encoder + "layer_norm.", epsilon_);
    const int layers = config_.Int("num_hidden_layers", 1, kMaxLayers);
    for (int i = 0; i < layers; ++i)
      AddLayer(fmt::format("layer{}", i + 1), fmt::format("{}layers.{}.", encoder, i));
    if (is_norm_first_) AddNorm("top.norm", encoder + "layer_norm.", epsilon_);
    Step("top", "NoOp");
  }

  void AddHead(int tokens) {
    AddAffine("output.affine", {"lm_head."}, tokens);
    Step("output.log-softmax", "LogSoftmax");
  }

  [[nodiscard]] int step() const { return step_; }

  Network Finish() && {
    AddNode(fmt::format("output-node name=output input={}", top_));
    return std::move(network_);
  }

 private:
  static constexpr double kDefaultEpsilon = 1e-5;

  void AddNode(const std::string& statement) {
    ConfigLine line(statement);
    network_.nodes.push_back(ParseNode(line));
  }

  // `tensors` are its parameters, in the order of its fields. A vector is one row.
  void Add(const std::string& name, std::string_view type, std::string_view options,
           std::vector<Matrix> tensors = {}) {
    std::unique_ptr<Component> component = MakeBlankComponent(fmt::format("{}Component", type));
    ConfigLine line(fmt::format("component {}", options));
    ConfigureSettings(*component, line);
    auto next = tensors.begin();
    component->VisitFields([&](const Field& field) {
      if (field.role != Field::Role::kParameter) return;
      if (Vector* const* vector = std::get_if<Vector*>(&field.value)) {
        (*vector)->assign(next->values().begin(), next->values().end());
      } else {
        *std::get<Matrix*>(field.value) = std::move(*next);
      }
      ++next;
    });
    WithContext(config_.place(), [&] { component->Validate(); });
    dim_ = component->OutputDim();
    network_.components.emplace_back(name, std::move(component));
    AddNode(fmt::format("component-node name={0} component={0} input={1}", name,
                        std::exchange(top_, name)));
  }

  void Step(const std::string& name, std::string_view type) {
    Add(name, type, fmt::format("dim={}", dim_));
  }

  Matrix Row(const std::string& name, int size) { return {1, size, weights_.Read(name, {size})}; }

  void AddNorm(const std::string& name, const std::string& source, double epsilon,
               std::string_view type = "LayerNorm", std::string_view options = "") {
    Add(name, type, fmt::format("dim={} epsilon={} {}", dim_, epsilon, options),
        {Row(source + "weight", dim_), Row(source + "bias", dim_)});
  }

  // Each source gives `dim` of the outputs.
  void AddAffine(const std::string& name, const std::vector<std::string>& sources, int dim) {
    Vector weights;
    Vector bias;
    for (const std::string& source : sources) {
      std::ranges::copy(weights_.Read(source + "weight", {dim, dim_}), std::back_inserter(weights));
      std::ranges::copy(weights_.Read(source + "bias", {dim}), std::back_inserter(bias));
    }
    const int rows = Size(bias);
    Add(name, "Affine", "",
        {Matrix(rows, dim_, std::move(weights)), Matrix(1, rows, std::move(bias))});
  }

  void AddTdnn(const std::string& name, const std::string& source, const std::vector<int>& offsets,
               Matrix weights) {
    Matrix bias =
        config_.Bool("conv_bias", false) ? Row(source + "conv.bias", weights.rows()) : Matrix();
    Add(name, "Tdnn",
        fmt::format("time-offsets={} use-natural-gradient=false", fmt::join(offsets, ",")),
        {std::move(weights), std::move(bias)});
  }

  // Its frames are so narrow that they are spliced first.
  void AddFirstConvolution(const std::string& name, const std::string& source, int dim, int kernel,
                           int stride) {
    AddNode(fmt::format("input-node name=input dim={}", stride));
    std::vector<std::string> frames(kernel / stride);
    for (int t = 0; t < Size(frames); ++t) frames[t] = fmt::format("Offset(input, {})", t);
    top_ = fmt::format("Append({})", Join(frames, ", "));
    dim_ = kernel;
    Step(name + ".samples", "NoOp");
    AddTdnn(name, source, {0},
            {dim, kernel, weights_.Read(source + "conv.weight", {dim, 1, kernel})});
  }

  // Taps a stride apart read the same rows. As neighbours, Winograd's algorithm can take them.
  void AddConvolution(const std::string& name, const std::string& source, int dim, int kernel,
                      int stride) {
    const Vector stored = weights_.Read(source + "conv.weight", {dim, dim_, kernel});
    std::vector<int> taps(kernel);
    std::iota(taps.begin(), taps.end(), 0);
    std::ranges::stable_sort(taps, {}, [stride](int tap) { return tap % stride; });
    Matrix weights(dim, kernel * dim_);
    for (int out = 0; out < dim; ++out) {
      for (int col = 0; col < weights.cols(); ++col)
        weights(out, col) = stored[(int64_t{out} * dim_ + col % dim_) * kernel + taps[col / dim_]];
    }
    for (int& tap : taps) tap *= step_;
    AddTdnn(name, source, taps, std::move(weights));
    step_ *= stride;
  }

  // Its weights are stored as a direction and a length for each tap.
  void AddPositions(const std::string& source) {
    const int kernel = config_.Int("num_conv_pos_embeddings", 1, kMaxKernel);
    const int groups = config_.Int("num_conv_pos_embedding_groups", 1, hidden_);
    const int width = hidden_ / groups;
    Require(hidden_ % groups == 0, "{}: num_conv_pos_embedding_groups does not divide hidden_size",
            config_.place());
    const auto name_of = [&](const char* older, const char* newer) {
      return weights_.Has(source + older) ? source + older
                                          : source + "parametrizations.weight." + newer;
    };
    const Vector lengths = weights_.Read(name_of("weight_g", "original0"), {1, 1, kernel});
    const Vector directions =
        weights_.Read(name_of("weight_v", "original1"), {hidden_, width, kernel});
    DoubleVector squares(kernel, std::numeric_limits<double>::min());
    for (size_t i = 0; i < directions.size(); ++i)
      squares[i % kernel] += std::pow(directions[i], 2);
    Matrix weights(kernel * width, hidden_);
    for (int64_t i = 0; i < std::ssize(directions); ++i) {
      const auto tap = static_cast<int>(i % kernel);
      weights(tap * width + static_cast<int>(i / kernel % width),
              static_cast<int>(i / kernel / width)) =
          static_cast<float>(directions[i] / std::sqrt(squares[tap]) * lengths[tap]);
    }
    Add("layer0.positions", "TimeConvolution",
        fmt::format("kernel-size={} num-groups={} time-stride={}", kernel, groups, step_),
        {std::move(weights), Row(source + "bias", hidden_)});
    Step("layer0.positions.activation", Activation(config_, "feat_extract_activation"));
  }

  template <class Body>
  void Residual(const Body& body) {
    const std::string input = top_;
    body();
    top_ = fmt::format("Sum({}, {})", input, top_);
  }

  // A residual connection with its layer norm. The result is the node `name`.
  template <class Body>
  void Sublayer(const std::string& name, const std::string& norm, const Body& body) {
    Residual([&] {
      if (is_norm_first_) AddNorm(name + ".norm", norm, epsilon_);
      body();
    });
    is_norm_first_ ? Step(name, "NoOp") : AddNorm(name, norm, epsilon_);
  }

  void AddLayer(const std::string& name, const std::string& source) {
    const int heads = config_.Int("num_attention_heads", 1, hidden_);
    Require(hidden_ % heads == 0, "{}: num_attention_heads does not divide hidden_size",
            config_.place());
    Sublayer(name + ".attention", source + "layer_norm.", [&] {
      const std::string maps = source + "attention.";
      AddAffine(name + ".attention.in", {maps + "q_proj.", maps + "k_proj.", maps + "v_proj."},
                hidden_);
      Add(name + ".attention.heads", "SelfAttention",
          fmt::format("num-heads={} head-dim={} time-stride={}", heads, hidden_ / heads, step_));
      AddAffine(name + ".attention.out", {maps + "out_proj."}, hidden_);
    });
    Sublayer(name, source + "final_layer_norm.", [&] {
      const std::string maps = source + "feed_forward.";
      AddAffine(name + ".feed-forward.in", {maps + "intermediate_dense."},
                config_.Int("intermediate_size", 1, kMaxDim));
      Step(name + ".feed-forward.activation", Activation(config_, "hidden_act"));
      AddAffine(name + ".feed-forward.out", {maps + "output_dense."}, hidden_);
    });
  }

  const JsonObject& config_;
  Safetensors& weights_;
  std::string prefix_;  // A model without a head has none.
  int hidden_;
  double epsilon_;
  bool is_norm_first_;
  Network network_;
  std::string top_;  // A descriptor.
  int dim_ = 0;
  int step_ = 1;  // Between its frames.
};

JsonObject ReadPreprocessor(const std::filesystem::path& folder) {
  const JsonObject processor = JsonObject::ReadIfThere(folder / "processor_config.json");
  return processor.HasObject("feature_extractor")
             ? processor.Object("feature_extractor")
             : JsonObject::ReadIfThere(folder / "preprocessor_config.json");
}

}  // namespace

Wav2Vec2 ImportWav2Vec2(const std::filesystem::path& folder) {
  const JsonObject config = JsonObject::Read(folder / "config.json");
  RequireSupported(config);
  const JsonObject preprocessor = ReadPreprocessor(folder);
  Wav2Vec2 model{.sample_rate = preprocessor.Int("sampling_rate", 4000, 192'000, 16'000),
                 .normalizes = preprocessor.Bool("do_normalize", true)};
  Safetensors weights(folder);
  Builder builder(config, weights);
  model.samples_per_frame = builder.AddConvolutions();
  model.frame_subsampling_factor = builder.step();
  builder.AddEncoder();
  if (weights.Has("lm_head.weight")) {
    const int size = config.Int("vocab_size", 2, kMaxDim);
    builder.AddHead(size);
    model.tokens = ReadVocabulary(folder, size, config.Int("pad_token_id", 0, size - 1, 0));
  }
  model.network = std::move(builder).Finish();
  ValidateNetwork(model.network, config.place());
  return model;
}

}  // namespace jebena::hugging_face
