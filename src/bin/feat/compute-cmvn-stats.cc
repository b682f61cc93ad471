#include "base/log.h"
#include "cli/program.h"
#include "feat/transform/cmvn.h"
#include "feat/transform/usable-features.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

// Adds utterances to statistics, with their frames' weights if there is a table of them.
class Accumulator {
 public:
  explicit Accumulator(const std::string& weights) {
    if (!weights.empty()) weights_.emplace(weights);
  }

  void Add(const std::string& key, const Matrix& features, DoubleMatrix& stats) {
    RequireUsable(features);
    weights_ ? AccumulateCmvn(features, weights_->At(key), stats) : AccumulateCmvn(features, stats);
  }

  void Close() {
    if (weights_) weights_->Close();
  }

 private:
  std::optional<TableLookup<Vector>> weights_;
};

void WritePerUtterance(const std::string& input, Accumulator& accumulator,
                       TableWriter<DoubleMatrix>& writer) {
  TableReader<Matrix> features(input);
  ForEachEntry(features, [&](const std::string& key, const Matrix& frames) {
    DoubleMatrix stats;
    accumulator.Add(key, frames, stats);
    writer.Write(key, stats);
  });
}

void WritePerSpeaker(const std::string& input, const std::string& spk2utt, Accumulator& accumulator,
                     TableWriter<DoubleMatrix>& writer) {
  TableReader<std::vector<std::string>> speakers(spk2utt);
  TableLookup<Matrix> features(input);
  Tally tally(speakers.name());
  while (const auto speaker = speakers.Next()) {
    DoubleMatrix stats;
    for (const std::string& key : speaker->value) {
      tally.Process(key, [&] { accumulator.Add(key, features.At(key), stats); });
    }
    if (stats.empty()) {
      Warn("{}: the speaker {} has no usable utterance", speakers.name(), Quote(speaker->key));
    } else {
      writer.Write(speaker->key, stats);
    }
  }
  features.Close();
  tally.Finish();
}

DoubleMatrix SumAll(const std::string& input, Accumulator& accumulator) {
  TableReader<Matrix> features(input);
  DoubleMatrix stats;
  ForEachEntry(features, [&](const std::string& key, const Matrix& frames) {
    accumulator.Add(key, frames, stats);
  });
  accumulator.Close();
  return stats;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Gather the statistics for mean and variance normalisation.\n"
      "A table gets them per utterance, or per speaker with --spk2utt; a file gets their total.",
      "compute-cmvn-stats --spk2utt=ark:spk2utt scp:feats.scp ark,scp:cmvn.ark,cmvn.scp");
  const auto& spk2utt = program.Option("spk2utt", "", "Table of each speaker's utterances");
  const auto& weights = program.Option("weights", "", "Table of vectors with a weight per frame");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("stats-wspecifier|stats-out");

  return program.Run(argc, argv, [&] {
    Accumulator accumulator(weights);
    if (!IsTableSpecifier(output)) {
      Require(spk2utt.empty(), "--spk2utt needs a table to write to, such as ark:{}", output);
      WriteObject(output, SumAll(input, accumulator), BinaryIf(binary));
      return;
    }
    TableWriter<DoubleMatrix> writer(output);
    spk2utt.empty() ? WritePerUtterance(input, accumulator, writer)
                    : WritePerSpeaker(input, spk2utt, accumulator, writer);
    accumulator.Close();
    writer.Commit();
  });
}
