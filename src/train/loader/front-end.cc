#include "train/loader/front-end.h"

#include <cmath>

#include "base/random.h"
#include "feat/ivector/ivector-stream.h"
#include "io/lines.h"
#include "matrix/matrix-codec.h"

namespace jebena {

ClipFrontEnd::ClipFrontEnd(const InputOptions& options, const FeatureOptions& features, int dim) {
  if (!options.cmvn_config.empty()) {
    Require(options.global_cmvn.empty(), "give --cmvn-config or --global-cmvn-stats, not both");
    sliding_cmvn_.emplace(FromConfig<SlidingCmvnOptions>(options.cmvn_config)).Validate();
  }
  if (!options.global_cmvn.empty()) {
    global_cmvn_ = ReadObject<DoubleMatrix>(options.global_cmvn);
    WithContext(options.global_cmvn, [&] { CheckCmvnStats(global_cmvn_, {}, dim); });
  }
  if (!options.ivector_folder.empty()) {
    const int wanted =
        extractor_.emplace(IvectorExtractorOptions::AsInVosk(options.ivector_folder)).feature_dim();
    Require(wanted == dim, "{}: it takes dim {}, but the features have dim {}",
            options.ivector_folder, wanted, dim);
  }
  if (options.distillation > 0) {
    using enum Scrambler::Features;
    scrambler_.emplace(features.cepstrum ? kCepstra : kFilterBanks, dim,
                       extractor_ ? extractor_->global_cmvn() : global_cmvn_);
  }
}

LoadedInput ClipFrontEnd::Prepare(Matrix features, const Draw& draw) const {
  std::shared_ptr<const LoadedInput> scrambled;
  if (scrambler_ && draw.variation == Variation::kAugmented) {
    const uint64_t seed = DeriveSeed(draw.seed, "scrambled");
    scrambled = std::make_shared<const LoadedInput>(
        Normalize(scrambler_->Apply(features, seed), draw.variation, DeriveSeed(seed, "ivector")));
  }
  LoadedInput input =
      Normalize(std::move(features), draw.variation, DeriveSeed(draw.seed, "ivector"));
  input.scrambled = std::move(scrambled);
  return input;
}

LoadedInput ClipFrontEnd::Normalize(Matrix features, Variation variation, uint64_t seed) const {
  Vector ivector = extractor_ ? IvectorOf(features, variation, seed) : Vector();
  if (sliding_cmvn_) features = ApplySlidingCmvn(features, *sliding_cmvn_);
  if (!global_cmvn_.empty())
    features = OnlineCmvn(OnlineCmvnOptions::AsInVosk(), global_cmvn_).Apply(features);
  return {.features = std::make_shared<const GeneralMatrix>(std::move(features)),
          .ivector = std::move(ivector)};
}

// A recognizer's i-vector has seen anything from nothing, as a stream begins, to minutes of the
// speaker. So the clip counts as from a hundredth of a frame to ten seconds.
Vector ClipFrontEnd::IvectorOf(const Matrix& features, Variation variation, uint64_t seed) const {
  constexpr double kLeastFrames = 0.01;
  constexpr double kMostFrames = 1000;
  IvectorStream stream(*extractor_);
  stream.Append(features);
  stream.Finish();
  for (int frame = 0; frame < features.rows(); ++frame) stream.Add(frame, 1);
  if (variation == Variation::kAugmented) {
    const double frames =
        kLeastFrames * std::pow(kMostFrames / kLeastFrames, Random(seed).Uniform());
    stream.statistics().Scale(frames / features.rows());
  }
  return stream.Estimate();
}

}  // namespace jebena
