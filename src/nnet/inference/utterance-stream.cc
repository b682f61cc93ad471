#include "nnet/inference/utterance-stream.h"

#include <deque>
#include <memory>

#include "base/text.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

struct Batch {
  std::vector<Chunk> chunks;
  std::vector<std::string> keys;  // Per chunk.
  std::future<OutputRuns> runs;   // Last: its end waits for the worker, which reads the chunks.
};

class Stream {
 public:
  Stream(ChunkComputer& computer, const UtteranceSource& source, const BatchOptions& options,
         const MakeJob& make_job)
      : computer_(computer),
        make_job_(make_job),
        frames_per_batch_(options.frames > 0 ? options.frames : computer.efficient_frames()),
        options_(options),
        masks_(options.masks),
        source_(source),
        own_tally_(source.name),
        tally_(source.tally != nullptr ? *source.tally : own_tally_) {}

  void Run() {
    while (!consumers_.empty() || ReadUtterance()) {
      const auto& [key, consume] = consumers_.front();
      try {
        consume([this] { return NextRows(); });
        own_tally_.Process(key, [] {});
      } catch (const ItemError&) {  // Any other may be about an utterance that was read ahead.
        tally_.Process(key, [] { throw; });
      }
      consumers_.pop_front();
    }
    masks_.Close();
    if (source_.tally == nullptr) tally_.Finish();
  }

 private:
  // False at the end of the table.
  bool ReadUtterance() {
    for (const size_t before = consumers_.size(); consumers_.size() == before;) {
      const std::optional<std::string> key = source_.next_key();
      if (!key) return false;
      try {
        Enqueue(*key, source_.take_features(*key));
      } catch (const Error&) {  // It does not count as done before it is consumed.
        tally_.Process(*key, [] { throw; });
      }
    }
    return true;
  }

  void Enqueue(const std::string& key, Matrix features) {
    if (features.empty()) throw ItemError("the utterance has no frames");
    computer_.RequireInputDim("input", features.cols());
    FrameMask mask = masks_.Of(key, features.rows());
    mask.Clear(features);
    RequireFinite(features);
    latest_ = make_job_(key, std::move(features), std::move(mask));
    latest_key_ = key;
    chunks_made_ = 0;
    consumers_.push_back({key, std::move(latest_.consume)});
  }

  std::span<const float> NextRows() {
    if (runs_taken_ == runs_.size()) {
      runs_ = NextRuns();
      runs_taken_ = 0;
    }
    return runs_.at(runs_taken_++);
  }

  OutputRuns NextRuns() {
    while (Size(batches_) < computer_.num_workers()) {
      Batch batch = NextBatch();
      if (batch.chunks.empty()) break;
      batches_.push_back(std::move(batch));
    }
    // If the batches are too few to keep most workers busy, each is computed with all threads.
    for (Batch& batch : batches_) {
      if (Size(batches_) > CeilDivide(computer_.num_workers(), 2) && !batch.runs.valid()) {
        batch.runs = computer_.Start(batch.chunks);
      }
    }
    Batch batch = std::move(batches_.at(0));
    batches_.pop_front();
    try {
      return batch.runs.valid() ? batch.runs.get() : computer_.Compute(batch.chunks);
    } catch (const Error&) {
      // One by one they show which is at fault: it is too short for a network that pools.
      for (size_t i = 0; i < batch.chunks.size(); ++i) {
        WithContext(fmt::format("{}: key {}", source_.name, Quote(batch.keys[i])), [&] {
          computer_.Compute({&batch.chunks[i], 1});
        });
      }
      throw;
    }
  }

  // It stops when another chunk like the last would not fit.
  Batch NextBatch() {
    Batch batch;
    int64_t frames = 0;
    while (chunks_made_ < latest_.chunks || (options_.reads_ahead && ReadUtterance())) {
      if (latest_.chunks == 0) continue;
      const int length = batch.chunks.emplace_back(latest_.make_chunk(chunks_made_++)).input.rows();
      batch.keys.push_back(latest_key_);
      frames += length;
      if (options_.chunks > 0 ? Size(batch.chunks) == options_.chunks
                              : frames + length > frames_per_batch_)
        break;
    }
    return batch;
  }

  ChunkComputer& computer_;
  const MakeJob& make_job_;
  int frames_per_batch_;
  const BatchOptions& options_;
  MaskTable masks_;
  const UtteranceSource& source_;
  Tally own_tally_;
  Tally& tally_;

  Job latest_;  // Only this one may have chunks left to make.
  std::string latest_key_;
  int chunks_made_ = 0;
  std::deque<Batch> batches_;
  std::deque<TableEntry<decltype(Job::consume)>> consumers_;
  OutputRuns runs_;
  size_t runs_taken_ = 0;
};

}  // namespace

void BatchOptions::Bind(Options& options) {
  options.Bind("frames-per-batch", frames,
               "Frames computed together, across utterances; 0 suits the network and the device");
  options.Bind("minibatch-size", chunks,
               "If not 0, the chunks computed together, in place of that");
  BindMaskOption(options, masks);
}

UtteranceSource UtteranceSource::Of(std::string_view features) {
  const auto table = std::make_shared<TableReader<Matrix>>(features);
  const auto latest = std::make_shared<Matrix>();
  return {table->name(),
          [table, latest]() -> std::optional<std::string> {
            std::optional<TableEntry<Matrix>> entry = table->Next();
            if (!entry) return std::nullopt;
            *latest = std::move(entry->value);
            return std::move(entry->key);
          },
          [latest](const std::string&) { return std::move(*latest); }};
}

void StreamUtterances(ChunkComputer& computer, const UtteranceSource& source,
                      const BatchOptions& options, const MakeJob& make_job) {
  Require(options.frames >= 0, "--frames-per-batch cannot be negative, found {}", options.frames);
  Require(options.chunks >= 0, "--minibatch-size cannot be negative, found {}", options.chunks);
  Stream(computer, source, options, make_job).Run();
}

}  // namespace jebena
