#include "nnet/plan/context.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "nnet/plan/rows.h"

namespace jebena {
namespace {

int CommonMultiple(int a, int b) {
  constexpr int64_t kLargestModulus = 1 << 16;
  const int64_t multiple = std::lcm<int64_t>(a, b);
  Require(multiple <= kLargestModulus, "the modulus of the network is beyond the limit of {}",
          kLargestModulus);
  return static_cast<int>(multiple);
}

int ModulusOf(const Descriptor& descriptor) {
  using Kind = Descriptor::Kind;
  if (descriptor.kind == Kind::kRound) return descriptor.number;
  if (descriptor.kind == Kind::kReplaceT || descriptor.kind == Kind::kReplaceX) return 1;
  int modulus = descriptor.kind == Kind::kSwitch ? Size(descriptor.operands) : 1;
  for (const Descriptor& operand : descriptor.operands) {
    modulus = CommonMultiple(modulus, ModulusOf(operand));
  }
  return modulus;
}

// Supplies `window` frames at each shift, and measures the first run of computable
// outputs. Nothing if some shift has none.
std::optional<Context> ContextInWindow(const Network& network, const Dataflow& flow, int window) {
  const int modulus = ModulusOf(network);
  const int output = flow.Output("output");
  Context context;
  for (int first = 0; first <= modulus; ++first) {
    const int end = first + window;
    const SlotSet frames = SlotSet::Range(first, end - 1);
    SequenceRequest request{{{flow.Input("input"), frames}}, {{output, frames}}};
    if (TakesIvectors(network)) {
      request.inputs.push_back({flow.Input("ivector"), SlotSet::Range(first - modulus, end - 1)});
    }
    const SlotSet computable = ComputableSlots(flow, request)[output];
    // A result for the whole sequence exists at t = 0 alone, and takes what frames it can get.
    if (first == 0 && flow.PoolsSequences() && computable == SlotSet::Range(0, 0)) return context;
    if (computable.empty()) return std::nullopt;
    int gap = computable[0].t;
    while (computable.Contains({.t = gap})) ++gap;
    context.left = std::max(context.left, computable[0].t - first);
    context.right = std::max(context.right, end - gap);
  }
  return context;
}

}  // namespace

bool IsSimple(const Network& network) {
  const auto inputs = std::ranges::count(network.nodes, Node::Kind::kInput, &Node::kind);
  return network.HasNode(Node::Kind::kOutput, "output") &&
         network.HasNode(Node::Kind::kInput, "input") && (inputs == 1 || TakesIvectors(network));
}

bool TakesIvectors(const Network& network) {
  return network.HasNode(Node::Kind::kInput, "ivector");
}

bool HasOneRow(const Network& network, std::string_view output_name) {
  const Dataflow flow(network);
  if (!flow.PoolsSequences()) return false;
  const int output = flow.Output(output_name);
  const SlotSet frames = SlotSet::Range(0, 1023);
  SequenceRequest request{{{flow.Input("input"), frames}}, {{output, frames}}};
  if (TakesIvectors(network)) request.inputs.push_back({flow.Input("ivector"), frames});
  return ComputableSlots(flow, request)[output] == SlotSet::Range(0, 0);
}

int ModulusOf(const Network& network) {
  int modulus = 1;
  for (const Node& node : network.nodes) modulus = CommonMultiple(modulus, ModulusOf(node.input));
  return modulus;
}

Context ContextOf(const Network& network) {
  constexpr int kFirstWindow = 40;
  constexpr int kLastWindow = 40 << 8;
  Require(IsSimple(network),
          R"(the network must have an input node "input" and an output node "output")");
  const Dataflow flow = Dataflow(network).FrameByFrame();
  for (int window = kFirstWindow; window <= kLastWindow; window *= 2) {
    if (const std::optional<Context> context = ContextInWindow(network, flow, window)) {
      return *context;
    }
  }
  throw Error("no output of the network can be computed from {} frames of input", kLastWindow);
}

}  // namespace jebena
