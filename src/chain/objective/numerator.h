// The numerator of LF-MMI: the sum over the paths of a minibatch's supervision.
#pragma once

#include <span>
#include <vector>

#include "chain/examples/chain-example.h"
#include "chain/objective/device-graph.h"

namespace jebena {

// Supervisions as one graph of independent parts, which a device can work on side by side. A part
// is one sequence, unless a graph does not let its sequences be told apart.
struct NumeratorGraph {
  // A flat-start sequence has all of its states at each frame. Beyond this many in all, only
  // checkpoints of alpha are stored, and the backward pass recomputes the frames between them. The
  // result is the same to the bit, so no length needs pruning.
  static constexpr int kMaxStoredValues = 1 << 22;

  explicit NumeratorGraph(std::span<const ChainOutput> outputs,
                          int max_stored_values = kMaxStoredValues);

  [[nodiscard]] int parts() const { return Size(weights); }
  [[nodiscard]] int StartOf(int part) const {
    return layers[frame_starts[part] + part].first_state;
  }

  GroupedGraph graph;
  Vector final_weights;
  std::vector<GraphLayer> layers;
  int values = 0;  // The values of alpha that are stored at one time.
  std::vector<int> frame_starts = {0};
  std::vector<float> weights;  // Of each part's supervision.
};

class Numerator {
 public:
  explicit Numerator(Backend& backend);

  // Uploads the graph. The operation gives the column `totals` the log sum of each part. `rows` has
  // the row of `y` for each frame.
  op::ForwardBackward Prepare(Scratch& scratch, const NumeratorGraph& graph, Buffer* rows,
                              const CuSubMatrix& y, const CuSubMatrix& totals,
                              const CuSubMatrix& posteriors);
  // Runs it too, and overwrites the optional `posteriors`.
  void Run(const NumeratorGraph& graph, Buffer* rows, const CuSubMatrix& y,
           const CuSubMatrix& totals, const CuSubMatrix& posteriors);

 private:
  Backend& backend_;
  DeviceGraph graph_;
  GrowingBuffer layers_;
  CuMatrix final_weights_;
};

}  // namespace jebena
