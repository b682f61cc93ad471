// Replays the commands of a capture scope as a CUDA graph.
//
// Two minibatches never launch quite the same: seeds differ, and components sample their
// statistics at random. But a plan's GEMMs and convolutions are always the same, so they identify
// its graph. Between them the graph has a node for each kernel that has ever come there. Before a
// replay, the nodes that are not wanted are switched off, and those whose arguments have changed
// are updated.
#pragma once

#include <functional>
#include <list>
#include <span>
#include <vector>

#include "cudamatrix/cuda/command.h"
#include "cudamatrix/cuda/cuda-api.h"

namespace jebena::cuda {

class GraphCache {
 public:
  // `launch` puts one command on `stream`, or on one that forks from it, and returns which.
  using Launch = std::function<cudaStream_t(const Command&)>;
  GraphCache(cudaStream_t stream, Launch launch) : stream_(stream), launch_(std::move(launch)) {}

  // Has the effect of launching each. That is all it does the first time, so a shape that comes
  // only once costs no capture.
  void Run(std::span<const Command> commands);

 private:
  struct Node {
    Command command;
    const Command* wanted = nullptr;  // By the present capture scope.
    bool enabled = true;
    cudaGraphNode_t handle = nullptr;  // Only a kernel has one.
  };

  struct Graph {
    std::vector<Command> calls;  // Of libraries.
    cudaKernel_t first_kernel;   // Identifies a graph that has no such call.
    std::vector<Node> nodes;
    Owned<cudaGraph_t, cudaGraphDestroy> captured;  // It owns the nodes' handles.
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable;
  };

  Graph& GraphFor(std::span<const Command> commands);
  // Gives each command a node, in order, and inserts those that are missing.
  static void Align(std::span<const Command> commands, std::vector<Node>& nodes);
  void Capture(Graph& graph);
  void Update(const Graph& graph, Node& node);

  cudaStream_t stream_;
  Launch launch_;
  std::list<Graph> graphs_;  // The latest first.
  std::vector<void*> addresses_;
};

}  // namespace jebena::cuda
