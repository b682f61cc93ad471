#include "base/integers.h"
#include "base/log.h"
#include "cli/program.h"
#include "feat/ivector/online-ivectors.h"
#include "feat/transform/usable-features.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

using namespace jebena;

namespace {

// Extractors are trained without the three columns of pitch.
Matrix WithoutPitch(const Matrix& features, int dim, bool& has_warned) {
  RequireUsable(features);
  Require(features.cols() == dim || features.cols() == dim + 3,
          "the features have dim {}, but the extractor takes dim {}", features.cols(), dim);
  if (features.cols() > dim && !std::exchange(has_warned, true)) {
    Warn("The last three columns are taken for pitch, and left out");
  }
  return features.Block(0, features.rows(), 0, dim);
}

Vector FittedWeights(Vector weights, int frames, int tolerance) {
  if (std::abs(Size(weights) - frames) > tolerance) {
    throw ItemError("there are {} weights for {} frames", weights.size(), frames);
  }
  weights.resize(frames);
  RequireFinite(Matrix(frames, 1, weights));
  return weights;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Extract online i-vectors: a row every few frames, from the speaker's speech up to there.\n"
      "The features must not be normalised.",
      "ivector-extract-online2 --config=ivector_extractor.conf ark:spk2utt scp:feats.scp "
      "ark:ivectors.ark");
  IvectorExtractorOptions model;
  model.Bind(program.options());
  OnlineIvectorOptions options;
  options.Bind(program.options());
  const auto& weights_name =
      program.Option("frame-weights-rspecifier", "", "A table of what each frame counts");
  const auto& tolerance =
      program.Option("length-tolerance", 0, "The most that those may differ in length");
  const auto& spk2utt = program.Argument("spk2utt-rspecifier");
  const auto& input = program.Argument("features-rspecifier");
  const auto& output = program.Argument("ivectors-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    const IvectorExtractor extractor(model);
    TableReader<std::vector<std::string>> speakers(spk2utt);
    TableLookup<Matrix> all_features(input);
    std::optional<TableLookup<Vector>> all_weights;
    if (!weights_name.empty()) all_weights.emplace(weights_name);
    TableWriter<Matrix> writer(output);
    Tally tally(speakers.name());
    bool has_warned = false;
    while (const auto utterances = speakers.Next()) {
      SpeakerState speaker{extractor.NoStatistics()};
      for (const std::string& key : utterances->value) {
        tally.Process(key, [&] {
          const Matrix features =
              WithoutPitch(all_features.At(key), extractor.feature_dim(), has_warned);
          const int frames = features.rows();
          const Vector weights = all_weights
                                     ? FittedWeights(all_weights->At(key), frames, tolerance)
                                     : Vector(frames, 1);
          writer.Write(key, ExtractOnlineIvectors(extractor, features, weights, options, speaker));
        });
      }
    }
    all_features.Close();
    if (all_weights) all_weights->Close();
    tally.Finish();
    writer.Commit();
  });
}
