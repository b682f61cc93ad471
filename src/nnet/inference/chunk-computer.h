// Runs a network over chunks of utterances, many at a time.
#pragma once

#include <deque>
#include <future>
#include <memory>
#include <span>
#include <vector>

#include "nnet/inference/worker.h"

namespace jebena {

// The rows `first` to `first + count - 1`, of which those outside `least` to `most` repeat the
// nearer of those two.
Matrix ReplicatePad(const Matrix& features, int first, int count, int least, int most);

class ChunkComputer {
 public:
  // Batch-norm and dropout are put in test mode.
  ChunkComputer(Device device, Network network, const Postprocessor& postprocess = {});

  [[nodiscard]] const Dataflow& flow() const { return network_.flow(); }
  [[nodiscard]] int output_dim() const { return flow()[flow().Output("output")].dim; }
  [[nodiscard]] int efficient_frames() const { return EfficientFrames(network_); }

  // Throws unless the node `input` has that dim.
  void RequireInputDim(std::string_view input, int dim) const;

  // With all of the back end's threads. The result is valid until the next call.
  OutputRuns Compute(std::span<const Chunk> chunks) { return main_worker_.Compute(chunks); }

  // Threads gain more from separate work, where they never wait for each other. If there are
  // several workers, Start() takes them in turn; a result is valid until its worker's next turn.
  // A GPU counts as two, so that it has the next batch while the host deals with this one.
  [[nodiscard]] int num_workers() const {
    return network_.backend().IsAsynchronous() ? 2 : std::max(1, Size(workers_));
  }
  std::future<OutputRuns> Start(std::span<const Chunk> chunks);

 private:
  DeviceNetwork network_;
  Worker main_worker_;
  std::vector<std::unique_ptr<Backend>> forks_;
  std::deque<Worker> workers_;
  size_t started_ = 0;
};

}  // namespace jebena
