#include "exchange/onnx/frame-layout.h"

#include <algorithm>

#include "base/text.h"
#include "nnet/plan/rows.h"

namespace jebena::exporting {
namespace {

// Enough for any pattern of times that a real network has to show itself.
constexpr int kProbeGrowth = 1024;

SlotSet ProbeSlots(const TimeRange& times) {
  std::vector<Slot> slots;
  const int64_t last = times.last + (times.grows ? kProbeGrowth : 0);
  for (int64_t t = times.first; t <= last; t += times.step)
    slots.push_back({.t = static_cast<int>(t)});
  return SlotSet(std::move(slots));
}

// As if `output` had the name "output". `network` ends as it was.
Context ContextOf(Network& network, const std::string& output) {
  const std::vector<Node> nodes = network.nodes;
  std::erase_if(network.nodes, [&](const Node& node) {
    return node.kind == Node::Kind::kOutput && node.name != output;
  });
  network.nodes[network.FindNode(output)].name = "output";
  const Context context = ContextOf(network);
  network.nodes = nodes;
  return context;
}

}  // namespace

FrameLayout::FrameLayout(Network& network, const std::vector<std::string>& outputs,
                         const ExportOptions& options)
    : options_(options), pools_sequences_(Dataflow(network).PoolsSequences()) {
  for (const std::string& output : outputs) {
    const Context own = ContextOf(network, output);
    context_ = {std::max(context_.left, own.left), std::max(context_.right, own.right)};
    const bool has_one_row = options.xvector || HasOneRow(network, output);
    if (!has_one_row) step_ = options.frame_subsampling_factor;
    output_times_[output] =
        has_one_row ? TimeRange::Point(0) : TimeRange{.grows = true, .step = step_};
  }
  input_times_ = options.xvector ? TimeRange{0, options.min_chunk_size - 1}
                                 : TimeRange{-context_.left - options.extra_left_context,
                                             context_.right + options.extra_right_context};
  input_times_.grows = true;
  // Without padding, whole sequences also have the last frames, which complete no output.
  growth_step_ = options.pad_input || Dataflow(network).SequenceStride() == 0 ? step_ : 1;
  for (const std::string& output : outputs) {
    WithContext("cannot export the node " + Quote(output),
                [&] { RequireComputable(network, output); });
  }
}

void FrameLayout::RequireComputable(const Network& network, const std::string& output) const {
  const Dataflow flow(network);
  SequenceRequest request{{{flow.Input("input"), ProbeSlots(input_times_)}},
                          {{flow.Output(output), ProbeSlots(TimesOf(output))}}};
  if (TakesIvectors(network)) {
    request.inputs.push_back({flow.Input("ivector"), SlotSet::Range(0, 0)});
  }
  const Needs needs(flow, {&request, 1});  // It throws, and says what is missing.
}

Value FrameLayout::Growth(const Value& frames) const {
  const bool pads_context = options_.pad_input && !options_.xvector;
  const int64_t shortest = pads_context ? 1 : input_times_.last - input_times_.first + 1;
  const Value surplus = Op("Max", {frames - shortest, 0});
  return growth_step_ == 1 ? surplus : surplus / growth_step_ * growth_step_;
}

// Without padding, an input that is too short fails as an index out of range.
Value FrameLayout::InputRows(const Value& frames, const Value& times) const {
  if (!options_.pad_input) return times - input_times_.first;
  const Value rows = options_.xvector ? times - (SizeOf(times, 0) - frames) / 2 : times;
  return Op("Clip", {rows, 0, frames - 1});
}

}  // namespace jebena::exporting
