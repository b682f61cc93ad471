#include "exchange/onnx/export-onnx.h"

#include <cmath>

#include "base/integers.h"
#include "base/text.h"
#include "exchange/onnx/features.h"
#include "exchange/onnx/frame-layout.h"
#include "exchange/onnx/translate.h"
#include "io/lines.h"

namespace jebena::exporting {
namespace {

// An inner node gets an output node of its own, whose name has this in front.
constexpr std::string_view kInnerPrefix = "@";

// Returns the names of the output nodes.
std::vector<std::string> ChooseOutputs(Network& network, std::string_view list) {
  std::vector<std::string> outputs;
  for (const std::string_view piece : Split(list, ',')) {
    std::string name(Trim(piece));
    const int node = network.FindNode(name);
    Require(node != Network::kNone, "--outputs: the network has no node {}", Quote(name));
    const Node::Kind kind = network.nodes[node].kind;
    Require(kind != Node::Kind::kInput, "--outputs: {} is an input", Quote(name));
    if (kind != Node::Kind::kOutput) {
      network.nodes.push_back(
          {Node::Kind::kOutput, std::string(kInnerPrefix) + name, {.node = name}});
      name = network.nodes.back().name;
    }
    Require(std::ranges::count(outputs, name) == 0, "--outputs: {} is repeated", Quote(piece));
    outputs.push_back(name);
  }
  return outputs;
}

void RequireKnownInputs(const Network& network) {
  for (const Node& node : network.nodes) {
    Require(node.kind != Node::Kind::kInput || node.name == "input" || node.name == "ivector",
            R"(cannot export the node {}: an input must be called "input" or "ivector")",
            Quote(node.name));
  }
}

// Users put the batch first. Inside, time is first, so that a shift is a slice of whole rows.
Value SwapBatchAndTime(const Value& x) { return Transpose(x, {1, 0, 2}); }

std::optional<FrontEndOptions> ReadFrontEnd(const ExportOptions& options) {
  if (!options.features.IsGiven()) return std::nullopt;
  FrontEndOptions front_end{options.features.Read()};
  if (!options.cmvn_config.empty()) {
    front_end.cmvn.emplace(FromConfig<SlidingCmvnOptions>(options.cmvn_config)).Validate();
  }
  return front_end;
}

class Exporter {
 public:
  Exporter(const Network& network, const FrameLayout& layout,
           const std::optional<FrontEndOptions>& front_end)
      : nodes_(network), layout_(layout), timeline_(AddFrames(front_end)) {
    if (!TakesIvectors(network)) return;
    const int node = nodes_.Find("ivector");
    graph_.SetScope("ivector");
    const Value ivector = graph_.AddInput({"ivector", Type::kFloat, {"batch", nodes_.Dim(node)}});
    supplied_[node] = TimeRange::Point(0);
    timeline_.Set(node, {supplied_[node], {Unsqueeze(ivector, {0})}});
  }

  // Returns (time, batch, dim) for each of the output nodes.
  std::map<std::string, Value> Translate(const std::vector<std::string>& outputs) {
    NodeTimes wanted;
    for (const std::string& name : outputs) wanted[nodes_.Find(name)] = layout_.TimesOf(name);
    std::map<std::string, Value> results;
    for (const Stage& stage : ScheduleStages(nodes_, supplied_, wanted, layout_.growth_step())) {
      const int node = stage.members.front();
      if (supplied_.contains(node)) continue;
      if (stage.IsLoop()) {
        TranslateLoop(nodes_, stage, timeline_);
        continue;
      }
      graph_.SetScope(nodes_[node].name);
      const Rows rows = WithContext(nodes_.CannotExport(node), [&] { return RowsOf(node, stage); });
      timeline_.Set(node, {stage.times, rows});
      if (wanted.contains(node)) results[nodes_[node].name] = rows.MaskedFill(layout_.fill_value());
    }
    return results;
  }

  [[nodiscard]] OnnxGraph& graph() { return graph_; }

 private:
  Value AddInput(int dim, const std::optional<FrontEndOptions>& front_end) {
    if (!front_end) return graph_.AddInput({"input", Type::kFloat, {"batch", "frames", dim}});
    const int given = FeatureExtractor(front_end->features).Dim();
    Require(given == dim, "the features have dim {}, but the network's input has dim {}", given,
            dim);
    return FeaturesOf(graph_.AddInput({"samples", Type::kFloat, {"batch", "samples"}}), *front_end);
  }

  Timeline AddFrames(const std::optional<FrontEndOptions>& front_end) {
    const int node = nodes_.Find("input");
    graph_.SetScope("input");
    const Value input = AddInput(nodes_.Dim(node), front_end);
    const Value frames = SizeOf(input, 1);
    Timeline timeline(nodes_, SizeOf(input, 0), layout_.Growth(frames), layout_.growth_step());
    const TimeRange& times = supplied_[node] = layout_.input_times();
    const Value rows = layout_.InputRows(frames, timeline.List({times}));
    timeline.Set(node, {times, {Op("Gather", {SwapBatchAndTime(input), rows})}});
    return timeline;
  }

  [[nodiscard]] Rows RowsOf(int node, const Stage& stage) const {
    const Descriptor& input = nodes_[node].input;
    const Component* component = nodes_.ComponentOf(node);
    if (nodes_.PoolingOf(node)) {
      const TimeSeries pooled{stage.pooled_times, timeline_.Read(input, {stage.pooled_times})};
      return Pool(timeline_, *component, pooled, stage.times);
    }
    if (nodes_.SequenceStrideOf(node) > 0)
      return ApplyToSequence(*component, timeline_.Read(input, {stage.times}));
    if (nodes_.TapsOf(node).empty())
      return {timeline_.RepeatedAt(ConstantRow(*component), {stage.times})};
    return ApplyToTaps(nodes_, node, [&](int offset) {
      return timeline_.Read(input, {stage.times.Shifted(offset)});
    });
  }

  Nodes nodes_;
  const FrameLayout& layout_;
  OnnxGraph graph_;
  NodeTimes supplied_;
  Timeline timeline_;
};

Value Postprocess(Value x, const Vector& priors, const ExportOptions& options) {
  if (!priors.empty()) {
    Vector logs = priors;
    for (float& prior : logs) prior = std::log(prior);
    x = x - logs;
  }
  if (options.acoustic_scale != 1) x = x * options.acoustic_scale;
  if (options.apply_exp) x = Op("Exp", {x});
  return options.xvector ? Op("Squeeze", {x, Ints{0}}) : SwapBatchAndTime(x);
}

ValueInfo OutputInfo(std::string_view node, int dim, const TimeRange& times,
                     const ExportOptions& options) {
  if (node.starts_with(kInnerPrefix)) node.remove_prefix(kInnerPrefix.size());
  ValueInfo info{std::string(node), Type::kFloat, {"batch"}};
  if (times.grows) {
    const bool keeps_length = options.pad_input && times.step == 1;
    info.shape.emplace_back(keeps_length ? "frames" : "output_frames");
  } else if (!options.xvector) {
    info.shape.emplace_back(1);
  }
  info.shape.emplace_back(dim);
  return info;
}

Metadata MetadataOf(const FrameLayout& layout, const ExportOptions& options) {
  const auto text = [](const auto& value) { return fmt::format("{}", value); };
  Metadata metadata = {{"left_context", text(layout.context().left)},
                       {"right_context", text(layout.context().right)},
                       {"extra_left_context", text(options.extra_left_context)},
                       {"extra_right_context", text(options.extra_right_context)},
                       {"frame_subsampling_factor", text(layout.step())},
                       {"pad_input", text(options.pad_input)}};
  if (options.xvector) metadata["min_chunk_size"] = text(options.min_chunk_size);
  if (!options.labels.empty()) {
    Input labels(options.labels);
    for (; labels.PeekByte() != Input::kEnd; labels.Skip(1)) metadata["labels"] += labels.Peek(1);
  }
  return metadata;
}

}  // namespace

void ExportOptions::Bind(Options& options) {
  options.Bind("outputs", outputs,
               "The nodes to compute, between commas; inner nodes may be named");
  options.Bind("frame-subsampling-factor", frame_subsampling_factor,
               "Compute one output for this many frames");
  options.Bind("extra-left-context", extra_left_context, "Frames to add before the first");
  options.Bind("extra-right-context", extra_right_context, "Frames to add after the last");
  options.Bind(
      "pad-input", pad_input,
      "Repeat the first and last frames as needed; if false, the caller supplies the context");
  options.Bind("xvector", xvector,
               "Give one vector for each utterance, as nnet-xvector-compute does");
  options.Bind("min-chunk-size", min_chunk_size,
               "With --xvector, pad an utterance to this many frames");
  options.Bind("acoustic-scale", acoustic_scale, "Multiply the outputs by this");
  options.Bind("apply-exp", apply_exp, "Take exp of the outputs, last");
  features.Bind(options, "samples from -1 to 1");
  options.Bind("cmvn-config", cmvn_config, "With one of those: a config of apply-cmvn-sliding");
  options.Bind("labels", labels,
               "A file with a line for each output, which goes into the metadata");
}

void ExportOptions::Validate() const {
  constexpr int kMaxFrames = 1 << 16;
  const auto check = [](std::string_view name, int value, int least) {
    Require(value >= least && value <= kMaxFrames, "--{}: expected {} to {}, found {}", name, least,
            +kMaxFrames, value);
  };
  check("frame-subsampling-factor", frame_subsampling_factor, 1);
  check("extra-left-context", extra_left_context, 0);
  check("extra-right-context", extra_right_context, 0);
  check("min-chunk-size", min_chunk_size, 1);
  Require(cmvn_config.empty() || features.IsGiven(),
          "--cmvn-config needs --fbank-config or --mfcc-config");
  Require(std::isfinite(acoustic_scale), "--acoustic-scale must be finite");
  Require(
      !xvector || (frame_subsampling_factor == 1 && extra_left_context + extra_right_context == 0),
      "--xvector takes no extra context and no frame subsampling");
}

std::string ExportOnnx(Network network, const Vector& priors, const ExportOptions& options) {
  RequireKnownInputs(network);
  SetTestMode(network);
  for (const auto& [name, component] : network.components) component->PrepareToRun(name);
  const std::vector<std::string> outputs = ChooseOutputs(network, options.outputs);
  const FrameLayout layout(network, outputs, options);

  const std::optional<FrontEndOptions> front_end = ReadFrontEnd(options);
  Exporter exporter(network, layout, front_end);
  const std::map<std::string, Value> results = exporter.Translate(outputs);
  OnnxGraph& graph = exporter.graph();
  for (const std::string& output : outputs) {
    const int dim = network.Dim(output);
    const ValueInfo info = OutputInfo(output, dim, layout.TimesOf(output), options);
    Require(priors.empty() || Size(priors) == dim,
            "--use-priors: there are {} priors, but {} has dim {}", priors.size(), Quote(info.name),
            dim);
    graph.SetScope(info.name);
    graph.AddOutput(info, Postprocess(results.at(output), priors, options));
  }
  graph.Prune();
  Metadata metadata = MetadataOf(layout, options);
  if (front_end)
    metadata["sample_rate"] = fmt::format("{}", front_end->features.frame.sample_frequency);
  return OnnxBytes(graph, metadata);
}

}  // namespace jebena::exporting
