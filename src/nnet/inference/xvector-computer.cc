#include "nnet/inference/xvector-computer.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "nnet/plan/rows.h"

namespace jebena {
namespace {

// Whether frames from t = 0 on, of which those in `off` are masked, give an output.
bool HasOutput(const Dataflow& flow, int frames, SlotSet off = {}) {
  const int output = flow.Output("output");
  const SequenceRequest request{
      {{flow.Input("input"), SlotSet::Range(0, frames - 1), std::move(off)}},
      {{output, SlotSet::Range(0, 0)}}};
  return !ComputableSlots(flow, request)[output].empty();
}

bool IsMaskedOut(const Dataflow& flow, const Chunk& chunk) {
  std::vector<Slot> off;
  for (int t = 0; t < Size(chunk.mask); ++t) {
    if (!chunk.mask[t]) off.push_back({.t = t});
  }
  return !off.empty() && !HasOutput(flow, chunk.input.rows(), SlotSet(std::move(off)));
}

// The fewest frames from which the output can be computed.
int MinFrames(const Dataflow& flow) {
  constexpr int kMaxFrames = 1 << 14;
  int too_few = 0;
  int enough = 1;
  for (; !HasOutput(flow, enough); enough *= 2) {
    Require(enough < kMaxFrames,
            "the output at t = 0 cannot be computed from frames that start at t = 0; an x-vector "
            "network pools over time, and has no other input");
    too_few = enough;
  }
  while (enough - too_few > 1) {
    const int middle = std::midpoint(too_few, enough);
    (HasOutput(flow, middle) ? enough : too_few) = middle;
  }
  return enough;
}

Vector WeightedMean(const std::vector<int>& weights, int dim, const Job::NextRows& next_rows) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  DoubleVector mean(dim);
  for (const int weight : weights) {
    const std::span<const float> row = next_rows();
    for (int i = 0; i < dim; ++i) mean[i] += weight / total * row[i];
  }
  return {mean.begin(), mean.end()};
}

}  // namespace

void XvectorOptions::Bind(Options& options) {
  options.Bind("chunk-size", chunk_size,
               "Average over chunks of this many frames; -1 takes an utterance whole");
  options.Bind("min-chunk-size", min_chunk_size, "A chunk with fewer frames is padded or dropped");
  options.Bind("pad-input", pad_input,
               "Pad such a chunk, with copies of its first and last frames");
  batch.Bind(options);
}

void XvectorOptions::Validate() const {
  Require(chunk_size == -1 || chunk_size > 0,
          "--chunk-size: expected -1 or a positive number, found {}", chunk_size);
  Require(min_chunk_size <= kMaxDim, "--min-chunk-size: the limit is {}, found {}", kMaxDim,
          min_chunk_size);
  Require(pad_input || chunk_size == -1 || chunk_size >= min_chunk_size,
          "--chunk-size={} is below --min-chunk-size={}, so every chunk would be dropped",
          chunk_size, min_chunk_size);
}

XvectorComputer::XvectorComputer(Device device, Network network, XvectorOptions options)
    : options_(std::move(options)),
      computer_(device, std::move(network)),
      min_frames_(MinFrames(computer_.flow())) {}

void XvectorComputer::Compute(
    std::string_view features,
    const std::function<void(const std::string&, const Vector&)>& consume) {
  const auto make_job = [&](const std::string& key, Matrix frames, FrameMask mask) -> Job {
    mask.RequireAny();
    std::vector<int> starts;
    std::vector<int> lengths;
    int start = mask.first();
    for (const int length : ChunkLengths(mask.last() + 1 - mask.first())) {
      if (mask.Slice(start, length).empty() ||
          !IsMaskedOut(computer_.flow(), MakeChunk(frames, mask, start, length))) {
        starts.push_back(start);
        lengths.push_back(length);
      }
      start += length;
    }
    if (starts.empty())
      throw ItemError("the mask leaves no stretch of frames that is long enough for the network");
    return {Size(lengths),
            [this, starts, lengths, frames = std::move(frames), mask = std::move(mask)](int chunk) {
              return MakeChunk(frames, mask, starts[chunk], lengths[chunk]);
            },
            [&, key, lengths](const Job::NextRows& next_rows) {
              consume(key, WeightedMean(lengths, computer_.output_dim(), next_rows));
            }};
  };
  StreamUtterances(computer_, UtteranceSource::Of(features), options_.batch, make_job);
}

std::vector<int> XvectorComputer::ChunkLengths(int frames) const {
  const int size = options_.chunk_size == -1 ? frames : options_.chunk_size;
  std::vector<int> lengths(frames / size, size);
  if (frames % size != 0) lengths.push_back(frames % size);
  if (!options_.pad_input && lengths.back() < options_.min_chunk_size) lengths.pop_back();
  if (lengths.empty()) {
    throw ItemError("it has {} frames, fewer than --min-chunk-size={}", frames,
                    options_.min_chunk_size);
  }
  if (std::max(lengths.back(), options_.min_chunk_size) < min_frames_) {
    throw ItemError(
        "{} is too short: it has {} frames, and the network needs {}; raise --min-chunk-size",
        lengths.size() == 1 ? "the utterance" : "its last chunk", lengths.back(), min_frames_);
  }
  return lengths;
}

Chunk XvectorComputer::MakeChunk(const Matrix& features, const FrameMask& mask, int first,
                                 int length) const {
  const int padded = std::max(length, options_.min_chunk_size);
  const int start = first - (padded - length) / 2;
  const int last = first + length - 1;
  return {ReplicatePad(features, start, padded, first, last),
          mask.Slice(start, padded, first, last)};
}

}  // namespace jebena
