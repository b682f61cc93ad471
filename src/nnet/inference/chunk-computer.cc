#include "nnet/inference/chunk-computer.h"

#include <algorithm>

#include "base/text.h"

namespace jebena {
namespace {

Network ForTest(Network network) {
  SetTestMode(network);
  return network;
}

}  // namespace

Matrix ReplicatePad(const Matrix& features, int first, int count, int least, int most) {
  Matrix rows(count, features.cols());
  for (int row = 0; row < count; ++row) {
    std::copy_n(features.Row(std::clamp(first + row, least, most)).begin(), features.cols(),
                rows.Row(row).begin());
  }
  return rows;
}

ChunkComputer::ChunkComputer(Device device, Network network, const Postprocessor& postprocess)
    : network_(device, ForTest(std::move(network))),
      main_worker_(network_, device.backend, postprocess) {
  const Backend& backend = device.backend;
  network_.tensors().FreezeAllButStatistics();
  // A profile follows one thread.
  if (backend.threads() == 1 || backend.profiler() != nullptr) return;
  for (int i = 0; i < backend.threads(); ++i) {
    workers_.emplace_back(network_, *forks_.emplace_back(backend.Fork()), postprocess);
  }
}

void ChunkComputer::RequireInputDim(std::string_view input, int dim) const {
  const int wanted = flow()[flow().Input(input)].dim;
  Require(dim == wanted, "{} has dim {}, but the network takes dim {}", Quote(input), dim, wanted);
}

std::future<OutputRuns> ChunkComputer::Start(std::span<const Chunk> chunks) {
  if (network_.backend().IsAsynchronous()) {
    try {
      return std::async(std::launch::deferred, main_worker_.Queue(chunks));
    } catch (const Error&) {  // It waits for its turn too.
      return std::async(std::launch::deferred, [error = std::current_exception()]() -> OutputRuns {
        std::rethrow_exception(error);
      });
    }
  }
  return std::async(std::launch::async, &Worker::Compute, &workers_[started_++ % workers_.size()],
                    chunks);
}

}  // namespace jebena
