#include "nnet/inference/streaming-computer.h"

#include <algorithm>
#include <numeric>

namespace jebena {
namespace {

// Recipes train a recurrence from 40 frames before a chunk, and pool over about as many as this.
constexpr int kHistoryFrames = 100;

bool ReadsOptionalPast(const Descriptor& descriptor, bool is_optional = false) {
  using enum Descriptor::Kind;
  if (is_optional && descriptor.kind == kOffset && descriptor.number < 0) return true;
  is_optional |= descriptor.kind == kIfDefined || descriptor.kind == kFailover;
  return std::ranges::any_of(descriptor.operands, [&](const Descriptor& operand) {
    return ReadsOptionalPast(operand, is_optional);
  });
}

// Whether it uses more earlier frames than it needs, as a recurrence does.
bool UsesHistory(const Network& network) {
  return std::ranges::any_of(network.nodes, [&](const Node& node) {
    return ReadsOptionalPast(node.input) ||
           (node.kind == Node::Kind::kComponent && network.ComponentAt(node).InputWindow());
  });
}

void RoundReplacedTimes(Descriptor& descriptor, int modulus) {
  for (Descriptor& operand : descriptor.operands) RoundReplacedTimes(operand, modulus);
  if (descriptor.kind != Descriptor::Kind::kReplaceT || descriptor.number != 0) return;
  descriptor.kind = Descriptor::Kind::kRound;
  descriptor.number = modulus;
}

Network ForStreaming(Network network, int chunk_frames) {
  SetTestMode(network);
  for (Node& node : network.nodes) RoundReplacedTimes(node.input, chunk_frames);
  return network;
}

// The rows `first` to `last` of a list that begins with row `offset`. Beyond it, its ends repeat.
Matrix PaddedRows(const std::deque<Vector>& rows, int offset, int first, int last) {
  Matrix result(last + 1 - first, Size(rows.front()));
  for (int row = first; row <= last; ++row) {
    std::ranges::copy(rows[std::clamp(row - offset, 0, Size(rows) - 1)],
                      result.Row(row - first).begin());
  }
  return result;
}

void DiscardBefore(int row, std::deque<Vector>& rows, int& offset) {
  for (; offset < row && rows.size() > 1; ++offset) rows.pop_front();
}

NodeIndexes Times(std::string node, int first, int last, int step) {
  NodeIndexes times{std::move(node)};
  for (int t = first; t <= last; t += step) times.indexes.push_back({0, t});
  return times;
}

}  // namespace

StreamingComputer::StreamingComputer(Device device, Network network,
                                     const StreamingOptions& options)
    : options_(options),
      context_(ContextOf(network)),
      history_(UsesHistory(network) ? kHistoryFrames : 0),
      chunk_frames_(RoundUp(options.frames_per_chunk,
                            std::lcm(options.frame_subsampling_factor, ModulusOf(network)))),
      network_(device, ForStreaming(std::move(network), chunk_frames_)),
      computer_(network_) {
  network_.tensors().FreezeAllButStatistics();
}

void StreamingComputer::Append(const Matrix& features) {
  for (int t = 0; t < features.rows(); ++t) {
    stream_.features.emplace_back(features.Row(t).begin(), features.Row(t).end());
  }
}

bool StreamingComputer::HasChunk() const {
  return stream_.frames() >=
         stream_.done + (stream_.is_finished ? 1 : chunk_frames_ + context_.right);
}

// Times count from the chunk's start, so that all chunks share a plan.
Matrix StreamingComputer::ComputeChunk(const Vector& ivector) {
  const int start = stream_.done;
  const int step = options_.frame_subsampling_factor;
  const int first =
      -context_.left - std::min(history_, start + options_.extra_left_context_initial);
  const int last = chunk_frames_ - 1 + context_.right;
  Request request{.inputs = {Times("input", first, last, 1)},
                  .outputs = {Times("output", 0, chunk_frames_ - 1, step)}};
  const int first_block = FloorDivide(first, chunk_frames_);
  if (!ivector.empty()) {
    request.inputs.push_back(Times("ivector", first_block * chunk_frames_, last, chunk_frames_));
  }
  computer_.Prepare(request);
  computer_.SetInput(
      0, PaddedRows(stream_.features, stream_.first_frame, start + first, start + last));
  DiscardBefore(start + first, stream_.features, stream_.first_frame);
  if (!ivector.empty()) {
    const int block = start / chunk_frames_;
    const int last_block = block + last / chunk_frames_;
    stream_.ivectors.resize(last_block + 1 - stream_.first_block, ivector);
    computer_.SetInput(
        1, PaddedRows(stream_.ivectors, stream_.first_block, block + first_block, last_block));
    DiscardBefore(block + first_block, stream_.ivectors, stream_.first_block);
  }
  computer_.Forward({});
  stream_.done += chunk_frames_;
  const Matrix output = computer_.DownloadOutput(0);
  const int rows = std::min(output.rows(), CeilDivide(stream_.frames() - start, step));
  return output.Block(0, rows, 0, output.cols());
}

}  // namespace jebena
