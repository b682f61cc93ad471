// Takes a table of features through a network, in order and in bounded memory. The reader of an
// utterance's outputs pulls them a few rows at a time. When those run out, the next chunks are made
// and computed together, which may read further utterances. How many depends on their lengths alone
// and never on timing, so results repeat.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "matrix/frame-mask.h"
#include "nnet/inference/chunk-computer.h"

namespace jebena {

class Tally;

struct BatchOptions {
  void Bind(Options& options);

  int frames = 0;     // 0 leaves the choice to the computer.
  int chunks = 0;     // Unless it is 0, it takes the place of `frames`.
  std::string masks;  // A table of vectors, or nothing.
  // Off where someone waits for each output before sending the next utterance.
  bool reads_ahead = true;
};

// The work on one utterance.
struct Job {
  // Gives one or more rows of one chunk, valid until the next call.
  using NextRows = std::function<std::span<const float>()>;

  int chunks = 0;
  std::function<Chunk(int number)> make_chunk;
  // It must take every output of every chunk.
  std::function<void(const NextRows&)> consume;
};

using MakeJob = std::function<Job(const std::string& key, Matrix features, FrameMask mask)>;

// The utterances to compute, in order.
struct UtteranceSource {
  // All those of a table.
  static UtteranceSource Of(std::string_view features);

  std::string name;  // For messages.
  std::function<std::optional<std::string>()> next_key;
  // Called once, for the latest key.
  std::function<Matrix(const std::string& key)> take_features;
  // For a caller whose work on an utterance outlasts its job. It counts those that are done and
  // reports; the stream adds those that it skips.
  Tally* tally = nullptr;
};

// Calls `make_job` for each utterance, which is not empty, is finite and has the network's dim. An
// ItemError from it, or from a job that has taken its outputs, skips the utterance.
void StreamUtterances(ChunkComputer& computer, const UtteranceSource& source,
                      const BatchOptions& options, const MakeJob& make_job);

}  // namespace jebena
