#include "base/log.h"
#include "cli/program.h"
#include "feat/transform/cmvn.h"
#include "feat/transform/usable-features.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

using Accumulator = std::function<void(const std::string& key, const Matrix&, DoubleMatrix& stats)>;

void WritePerSpeaker(const std::string& input, const std::string& spk2utt,
                     const Accumulator& accumulate, TableWriter<DoubleMatrix>& writer) {
  TableReader<std::vector<std::string>> speakers(spk2utt);
  TableLookup<Matrix> features(input);
  Tally tally(speakers.name());
  while (const auto speaker = speakers.Next()) {
    DoubleMatrix stats;
    for (const std::string& key : speaker->value) {
      tally.Process(key, [&] { accumulate(key, features.At(key), stats); });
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

}  // namespace

constexpr std::string_view kNotes = R"(
Statistics of D columns are a 2 x (D + 1) matrix of doubles: the sums and the count, then the
sums of squares and 0. An utterance that has no frames, a NaN or an infinity is skipped, so the
speaker's statistics stay clean.
)";

int main(int argc, char** argv) {
  Program program(
      "Gather the statistics for mean and variance normalisation.\n"
      "A table gets them per utterance, or per speaker with --spk2utt; a file gets their total.",
      "compute-cmvn-stats --spk2utt=ark:spk2utt scp:feats.scp ark,scp:cmvn.ark,cmvn.scp", kNotes);
  const auto& spk2utt = program.Option("spk2utt", "", "Table of each speaker's utterances");
  const auto& weights_name =
      program.Option("weights", "", "Table of vectors with a weight per frame");
  const auto& binary = program.Option("binary", true, "Write a single file in binary form");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("stats-wspecifier|stats-out");

  return program.Run(argc, argv, [&] {
    std::optional<TableLookup<Vector>> weights;
    if (!weights_name.empty()) weights.emplace(weights_name);
    const Accumulator accumulate = [&](const auto& key, const Matrix& frames, DoubleMatrix& stats) {
      RequireUsable(frames);
      weights ? AccumulateCmvn(frames, weights->At(key), stats) : AccumulateCmvn(frames, stats);
    };
    std::optional<TableWriter<DoubleMatrix>> writer;
    if (IsTableSpecifier(output)) writer.emplace(output);
    DoubleMatrix stats;  // Of one utterance for a table, and of all for a file.
    if (spk2utt.empty()) {
      TableReader<Matrix> features(input);
      ForEachEntry(features, [&](const std::string& key, const Matrix& frames) {
        accumulate(key, frames, stats);
        if (writer) writer->Write(key, std::exchange(stats, {}));
      });
    } else {
      Require(writer.has_value(), "--spk2utt needs a table to write to, such as ark:{}", output);
      WritePerSpeaker(input, spk2utt, accumulate, *writer);
    }
    if (weights) weights->Close();
    writer ? writer->Commit() : WriteObject(output, stats, BinaryIf(binary));
  });
}
