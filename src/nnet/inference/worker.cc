#include "nnet/inference/worker.h"

#include <algorithm>
#include <utility>

namespace jebena {
namespace {

// One input node of a batch.
class InputRows {
 public:
  void Append(int n, int first_time, int rows, std::span<const float> values) {
    for (int row = 0; row < rows; ++row) indexes_.push_back({n, first_time + row});
    values_.insert(values_.end(), values.begin(), values.end());
  }

  [[nodiscard]] const std::vector<Index>& indexes() const { return indexes_; }
  Matrix TakeValues() {
    const auto cols = static_cast<int>(values_.size() / indexes_.size());
    return {Size(indexes_), cols, std::move(values_)};
  }

 private:
  std::vector<Index> indexes_;
  Vector values_;
};

}  // namespace

// A GPU needs much work per step. A loop has one frame of each chunk per step, and so needs many
// chunks. Otherwise a processor is fastest while the matrices fit its cache, if they are tall
// enough to be worth fetching the weights.
int EfficientFrames(const DeviceNetwork& network) {
  constexpr int kUsualStride = 4;  // Beyond it, the frames are samples of audio.
  if (network.backend().IsAsynchronous())
    return std::clamp(network.flow().SequenceStride() / kUsualStride, 1, 16) << 14;
  return network.flow().HasLoop() ? 1 << 13 : 1 << 11;
}

Worker::Worker(const DeviceNetwork& network, Backend& backend, Postprocessor postprocess)
    : network_(network),
      backend_(backend),
      computer_(network, backend),
      postprocess_(std::move(postprocess)),
      output_dim_(network.flow()[network.flow().Output("output")].dim),
      values_(output_dim_) {}

Future<OutputRuns> Worker::Queue(std::span<const Chunk> chunks) {
  Outputs outputs{.starts = std::vector<std::vector<size_t>>(chunks.size()),
                  .size = static_cast<size_t>(output_dim_)};
  const std::vector<std::vector<const Chunk*>> batches = FormBatches(chunks);
  for (const std::vector<const Chunk*>& batch : batches) {
    const OutputRows output = Forward(batch);
    const size_t start = outputs.size;
    if (&batch == &batches.back() && !output.values.empty())
      outputs.in_place = backend_.HostAddress(output.values);
    if (outputs.in_place == nullptr) Download(output.values, outputs);
    const size_t stride = outputs.in_place != nullptr ? output.values.stride() : output_dim_;
    auto row = output.rows.begin();
    for (const Chunk* chunk : batch) {
      for (int i = 0; i < chunk->outputs; ++i, ++row) {
        outputs.starts[chunk - chunks.data()].push_back(
            *row == OutputRows::kMasked ? 0 : start + *row * stride);
      }
    }
  }
  return [this, outputs = std::move(outputs)] { return RunsOf(outputs); };
}

void Worker::Download(const CuSubMatrix& values, Outputs& outputs) {
  const size_t size = Area(values);
  const size_t start = std::exchange(outputs.size, outputs.size + size);
  if (!backend_.IsAsynchronous()) return backend_.Download(values, Values(start, size));
  outputs.arrivals.emplace_back([this, start, size, arrival = backend_.StartDownload(values)] {
    arrival(Values(start, size));
  });
}

std::span<float> Worker::Values(size_t first, size_t count) {
  values_.resize(std::max(values_.size(), first + count));
  return std::span(values_).subspan(first, count);
}

OutputRuns Worker::RunsOf(const Outputs& outputs) {
  for (const std::function<void()>& arrive : outputs.arrivals) arrive();
  OutputRuns runs;
  const size_t dim = output_dim_;
  const auto at = [&](size_t start) {
    return start < outputs.size ? &values_[start] : outputs.in_place + (start - outputs.size);
  };
  for (const std::vector<size_t>& of_chunk : outputs.starts) {
    for (size_t first = 0, end = 1; first < of_chunk.size(); first = end++) {
      while (end < of_chunk.size() && at(of_chunk[end]) == at(of_chunk[end - 1]) + dim) ++end;
      runs.emplace_back(at(of_chunk[first]), (end - first) * dim);
    }
  }
  return runs;
}

// Every chunk of a batch costs as much as the longest. So the chunks go by falling length, and a
// batch ends when it would waste more on shorter ones than a new batch costs.
std::vector<std::vector<const Chunk*>> Worker::FormBatches(std::span<const Chunk> chunks) const {
  // That cost, in rows: the weights are read once more, and in a loop once more per frame.
  const int64_t overhead = EfficientFrames(network_) / 16;
  const int64_t overhead_per_step = EfficientFrames(network_) / 1024;
  const bool is_recurrent = network_.flow().HasLoop();
  std::vector<const Chunk*> sorted;
  sorted.reserve(chunks.size());
  for (const Chunk& chunk : chunks) sorted.push_back(&chunk);
  std::stable_sort(sorted.begin(), sorted.end(), [](const Chunk* a, const Chunk* b) {
    return a->input.rows() > b->input.rows();
  });
  std::vector<std::vector<const Chunk*>> batches;
  int64_t waste = 0;
  for (const Chunk* chunk : sorted) {
    const int frames = chunk->input.rows();
    if (!batches.empty()) waste += batches.back().front()->input.rows() - frames;
    if (batches.empty() || waste > (is_recurrent ? overhead_per_step * frames : overhead)) {
      batches.emplace_back();
      waste = 0;
    }
    batches.back().push_back(chunk);
  }
  return batches;
}

OutputRows Worker::Forward(const std::vector<const Chunk*>& batch) {
  InputRows input;
  InputRows ivectors;
  std::vector<bool> mask;
  std::vector<Index> wanted;
  for (int n = 0; n < Size(batch); ++n) {
    const Chunk& chunk = *batch[n];
    input.Append(n, chunk.first_time, chunk.input.rows(), chunk.input.values());
    mask.insert(mask.end(), chunk.mask.begin(), chunk.mask.end());
    mask.resize(input.indexes().size(), true);
    if (!chunk.ivector.empty()) ivectors.Append(n, 0, 1, chunk.ivector);
    for (int row = 0; row < chunk.outputs; ++row) wanted.push_back({n, row * chunk.output_step});
  }
  Request request{.inputs = {{"input", input.indexes(), std::move(mask)}},
                  .outputs = {{"output", std::move(wanted)}}};
  const bool has_ivectors = !ivectors.indexes().empty();
  if (has_ivectors) request.inputs.push_back({"ivector", ivectors.indexes()});

  computer_.Prepare(request);
  computer_.SetInput(0, input.TakeValues());
  if (has_ivectors) computer_.SetInput(1, ivectors.TakeValues());
  computer_.Forward({});
  const OutputRows output = computer_.Output(0);
  if (postprocess_) postprocess_(backend_, output.values);
  return output;
}

}  // namespace jebena
