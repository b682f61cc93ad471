// Computes chunks of utterances on one back end, as few batches.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "nnet/computer/computer.h"

namespace jebena {

// One sequence for the network. Its outputs start at t = 0, so that chunks of one length share a
// plan.
struct Chunk {
  Matrix input;
  std::vector<bool> mask;  // Per row of the input; empty if all are on.
  int first_time = 0;      // Of the input.
  Vector ivector;          // At t = 0, if there is one.
  int outputs = 1;
  int output_step = 1;
};

// The rows of the node `output`, in order, as runs that each lie within one chunk. A row that is
// off is zeros.
using OutputRuns = std::vector<std::span<const float>>;

// It may change the outputs while they are on the device.
using Postprocessor = std::function<void(Backend& backend, const CuSubMatrix& outputs)>;

// How many frames are worth computing together, for this network on its device.
int EfficientFrames(const DeviceNetwork& network);

class Worker {
 public:
  // `backend` is the network's, or a fork of it.
  Worker(const DeviceNetwork& network, Backend& backend, Postprocessor postprocess);

  // A result is valid until the next one is had.
  OutputRuns Compute(std::span<const Chunk> chunks) { return Queue(chunks)(); }
  // An asynchronous device can be given more meanwhile.
  Future<OutputRuns> Queue(std::span<const Chunk> chunks);

 private:
  // Where the outputs of some chunks will lie in `values_`. If the host can read the last batch's
  // where they are, those count as lying after its first `size`.
  struct Outputs {
    std::vector<std::vector<size_t>> starts;  // Of the rows of each chunk.
    std::vector<std::function<void()>> arrivals;
    size_t size = 0;
    const float* in_place = nullptr;
  };

  [[nodiscard]] std::vector<std::vector<const Chunk*>> FormBatches(
      std::span<const Chunk> chunks) const;
  // The rows of the result are those of one chunk after another.
  OutputRows Forward(const std::vector<const Chunk*>& batch);
  void Download(const CuSubMatrix& values, Outputs& outputs);
  std::span<float> Values(size_t first, size_t count);
  OutputRuns RunsOf(const Outputs& outputs);

  const DeviceNetwork& network_;
  Backend& backend_;
  Computer computer_;
  Postprocessor postprocess_;
  int output_dim_;
  Vector values_;  // It only grows. It begins with a row of zeros.
};

}  // namespace jebena
