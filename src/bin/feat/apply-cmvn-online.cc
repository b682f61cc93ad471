#include "cli/program.h"
#include "feat/transform/online-cmvn.h"
#include "feat/transform/usable-features.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Normalise each frame by those before it, as a live recogniser would.\n"
      "At the start of an utterance, the speaker's and global statistics stand in for them.",
      "apply-cmvn-online 'matrix-sum scp:cmvn.scp - |' scp:feats.scp ark:normalised.ark");
  OnlineCmvnOptions options;
  options.Bind(program.options());
  const auto& spk2utt =
      program.Option("spk2utt", "", "Table of utterances by speaker, which gives their order");
  const auto& statistics = program.Argument("global-stats-in");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("features-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    const auto global = ReadObject<DoubleMatrix>(statistics);
    const auto normalise = [&](const Matrix& features, const DoubleMatrix& speaker) {
      RequireUsable(features);
      return WithContext(statistics,
                         [&] { return OnlineCmvn(options, global, speaker).Apply(features); });
    };
    if (spk2utt.empty()) {
      return TransformTable<Matrix>(input, output, [&](const std::string&, const Matrix& features) {
        return normalise(features, {});
      });
    }
    TableReader<std::vector<std::string>> speakers(spk2utt);
    TableLookup<Matrix> features(input);
    TableWriter<Matrix> writer(output);
    Tally tally(speakers.name());
    while (const auto speaker = speakers.Next()) {
      DoubleMatrix so_far;
      for (const std::string& key : speaker->value) {
        tally.Process(key, [&] {
          writer.Write(key, normalise(features.At(key), so_far));
          AccumulateCmvn(features.At(key), so_far);
        });
      }
    }
    features.Close();
    tally.Finish();
    writer.Commit();
  });
}
