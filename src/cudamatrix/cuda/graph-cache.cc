#include "cudamatrix/cuda/graph-cache.h"

#include <algorithm>

namespace jebena::cuda {
namespace {

// Null for a library's call.
cudaKernel_t KernelOf(const Command& command) {
  const auto* call = std::get_if<KernelCall>(&command);
  return call != nullptr ? call->kernel : nullptr;
}

// A node's arguments can change, but not its edges.
bool CanStandFor(const Command& node, const Command& command) {
  return KernelOf(node) == KernelOf(command) &&
         (KernelOf(node) == nullptr ||
          std::get<KernelCall>(node).order == std::get<KernelCall>(command).order);
}

cudaGraphNode_t LastCapturedNode(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
#if CUDART_VERSION >= 13000
  const cudaError_t outcome =
      cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count);
#else
  const cudaError_t outcome =
      cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &count);
#endif
  Check(outcome, "capture a graph");
  Require(status == cudaStreamCaptureStatusActive && count == 1,
          "CUDA: the capture of a graph was cut short");
  return *last;
}

}  // namespace

void GraphCache::Run(std::span<const Command> commands) {
  Graph& graph = GraphFor(commands);
  const size_t known = graph.nodes.size();
  Align(commands, graph.nodes);
  // CUDA lets a launch that is under way finish.
  if (graph.nodes.size() > known) graph.executable.reset();
  if (known == 0) {
    for (const Command& command : commands) launch_(command);
    return;
  }
  if (!graph.executable) Capture(graph);
  for (Node& node : graph.nodes) Update(graph, node);
  Check(cudaGraphLaunch(graph.executable.get(), stream_), "launch a graph");
}

GraphCache::Graph& GraphCache::GraphFor(std::span<const Command> commands) {
  constexpr size_t kCapacity = 96;  // A few for each plan that a PlanCache holds.
  std::vector<Command> calls;
  std::ranges::copy_if(commands, std::back_inserter(calls),
                       [](const Command& command) { return KernelOf(command) == nullptr; });
  cudaKernel_t first_kernel = calls.empty() ? KernelOf(commands.front()) : nullptr;
  const auto known = std::ranges::find_if(graphs_, [&](const Graph& graph) {
    return graph.first_kernel == first_kernel && graph.calls == calls;
  });
  if (known != graphs_.end()) {
    graphs_.splice(graphs_.begin(), graphs_, known);
  } else {
    graphs_.push_front({std::move(calls), first_kernel});
    if (graphs_.size() > kCapacity) graphs_.pop_back();
  }
  return graphs_.front();
}

void GraphCache::Align(std::span<const Command> commands, std::vector<Node>& nodes) {
  for (Node& node : nodes) node.wanted = nullptr;
  auto next = nodes.begin();
  for (const Command& command : commands) {
    // A library's call cannot be switched off, so the search ends at one.
    auto place = std::find_if(next, nodes.end(), [&](const Node& node) {
      return CanStandFor(node.command, command) || KernelOf(node.command) == nullptr;
    });
    if (place == nodes.end() || !CanStandFor(place->command, command)) {
      place = nodes.insert(next, {command});
    }
    place->wanted = &command;
    next = place + 1;
  }
}

void GraphCache::Capture(Graph& graph) {
  // The default mode would also restrict the thread that reads examples.
  Check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "capture a graph");
  std::exception_ptr failure;
  try {
    for (Node& node : graph.nodes) {
      if (node.wanted != nullptr) node.command = *node.wanted;
      cudaStream_t stream = launch_(node.command);
      node.enabled = true;
      if (KernelOf(node.command) != nullptr) node.handle = LastCapturedNode(stream);
    }
  } catch (const Error&) {
    failure = std::current_exception();  // Even a failed capture must be ended.
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream_, &captured);
  graph.captured.reset(captured);
  if (failure) std::rethrow_exception(failure);
  Check(status, "capture a graph");
  graph.executable =
      Create<decltype(graph.executable)>("instantiate a graph", cudaGraphInstantiate, captured, 0);
}

// Neither change affects a launch that is already queued.
void GraphCache::Update(const Graph& graph, Node& node) {
  if (const bool enabled = node.wanted != nullptr; enabled != node.enabled) {
    Check(cudaGraphNodeSetEnabled(graph.executable.get(), node.handle, enabled ? 1 : 0),
          "update a graph");
    node.enabled = enabled;
  }
  if (!node.enabled || node.command == *node.wanted) return;
  const cudaKernelNodeParams parameters = std::get<KernelCall>(*node.wanted).Parameters(addresses_);
  Check(cudaGraphExecKernelNodeSetParams(graph.executable.get(), node.handle, &parameters),
        "update a graph");
  node.command = *node.wanted;
}

}  // namespace jebena::cuda
