// Clips of audio, each of which is one example. They are augmented, and made into features, anew in
// every pass.
#include "feat/augment/stored-clip.h"
#include "feat/extract-features.h"
#include "feat/transform/sliding-cmvn.h"
#include "io/lines.h"
#include "train/loader/inputs.h"

namespace jebena {
namespace {

template <class Settings>
Settings FromConfig(const std::string& file, Settings settings) {
  Options options;
  settings.Bind(options);
  ReadOptions(file, options);
  return settings;
}

FeatureOptions ReadFeatureOptions(const InputOptions& options) {
  const bool is_mfcc = !options.mfcc_config.empty();
  const std::string& file = is_mfcc ? options.mfcc_config : options.fbank_config;
  const ExtractionOptions all = FromConfig(
      file,
      ExtractionOptions{.features = is_mfcc ? FeatureOptions::Mfcc() : FeatureOptions::Fbank()});
  Require(!all.subtract_mean && all.speed == 1 && all.vtln_map.empty(),
          "{}: a training cannot apply --subtract-mean, --speed or --vtln-map", file);
  return all.features;
}

FeatureOptions WithoutDither(FeatureOptions options) {
  options.dither = 0;
  return options;
}

class AudioInputs final : public Inputs {
 public:
  AudioInputs(const InputOptions& options, int dim)
      : subsampling_(options.subsampling),
        features_(ReadFeatureOptions(options)),
        sample_rate_(static_cast<int>(features_.frame.sample_frequency)),
        framer_(features_.frame),
        extractor_(WithoutDither(features_)),
        augmenter_(options.augment, sample_rate_) {
    Require(extractor_.Dim() == dim, "the features have dim {}, but the network's input has dim {}",
            extractor_.Dim(), dim);
    if (options.cmvn_config.empty()) return;
    cmvn_ = FromConfig(options.cmvn_config, SlidingCmvnOptions());
    cmvn_->Validate();
  }

  [[nodiscard]] int Measure(const std::string& location) const override {
    const int samples = StoredClip(location, sample_rate_).size();
    if (Frames(samples) == 0) throw ItemError("the audio is too short for one frame");
    return samples;
  }

  [[nodiscard]] int Frames(int length) const override { return framer_.CountFrames(length); }
  [[nodiscard]] int passes_per_epoch() const override { return augmenter_.num_speeds(); }

  [[nodiscard]] int CountExamples(const UtteranceSize& /*size*/, uint64_t /*seed*/) const override {
    return 1;
  }

  // Clips take the speeds in turn, each starting at another, so that every pass has all speeds.
  [[nodiscard]] std::vector<Draw> Cut(const UtteranceSize& size,
                                      const Visit& visit) const override {
    Draw draw{visit.utterance, DeriveSeed(visit.seed, visit.pass), visit.variation};
    ClipTiming& timing = draw.timing = {size.length};
    if (visit.variation == Variation::kAugmented) {
      const auto speed = static_cast<int>((visit.seed + visit.pass) % augmenter_.num_speeds());
      timing = augmenter_.DrawTiming(size.length, speed, draw.seed);
    }
    while (timing.speed_percent > 100 && Frames(timing.Stretched()) < size.min_frames) {
      --timing.speed_percent;
    }
    const int frames = Frames(timing.Total());
    draw.chunk = {.frames = frames, .weights = Vector(CeilDivide(frames, subsampling_), 1)};
    return {std::move(draw)};
  }

  [[nodiscard]] LoadedInput Load(const IndexEntry& entry, const Draw& draw) const override {
    const ClipTiming& timing = draw.timing;
    StoredClip clip(entry.input, sample_rate_);
    Require(clip.size() == timing.samples, "{} has changed since it was indexed", entry.input);
    std::vector<float> signal = clip.Read(0, clip.size());
    if (draw.variation == Variation::kAugmented) {
      signal = augmenter_.Apply(std::move(signal), timing, draw.seed);
    }
    augmenter_.Dither(signal, features_.dither, draw.seed);
    Matrix features = FeatureExtractor(extractor_).Compute(signal, 0);
    if (cmvn_) features = ApplySlidingCmvn(features, *cmvn_);
    return {std::make_shared<const GeneralMatrix>(std::move(features)), Frames(timing.lead),
            Frames(timing.lead + timing.Stretched())};
  }

 private:
  int subsampling_;
  FeatureOptions features_;
  int sample_rate_;
  Framer framer_;
  FeatureExtractor extractor_;  // Each clip gets a copy, for its buffers.
  std::optional<SlidingCmvnOptions> cmvn_;
  Augmenter augmenter_;
};

}  // namespace

std::unique_ptr<Inputs> MakeAudioInputs(const InputOptions& options, int dim) {
  return std::make_unique<AudioInputs>(options, dim);
}

}  // namespace jebena
