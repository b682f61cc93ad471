// Clips of audio, each of which is one example. They are augmented, and made into features, anew in
// every pass.
#include "feat/augment/stored-clip.h"
#include "train/loader/front-end.h"

namespace jebena {
namespace {

FeatureOptions WithoutDither(FeatureOptions options) {
  options.dither = 0;
  return options;
}

class AudioInputs final : public Inputs {
 public:
  AudioInputs(const InputOptions& options, int dim)
      : subsampling_(options.subsampling),
        features_(options.features.Read()),
        sample_rate_(static_cast<int>(features_.frame.sample_frequency)),
        framer_(features_.frame),
        extractor_(WithoutDither(features_)),
        augmenter_(options.augment, sample_rate_),
        front_end_(options, features_, extractor_.Dim()) {
    Require(extractor_.Dim() == dim, "the features have dim {}, but the network's input has dim {}",
            extractor_.Dim(), dim);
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
    LoadedInput input = front_end_.Prepare(FeatureExtractor(extractor_).Compute(signal, 0), draw);
    input.first_own_frame = Frames(timing.lead);
    input.end_own_frame = Frames(timing.lead + timing.Stretched());
    return input;
  }

 private:
  int subsampling_;
  FeatureOptions features_;
  int sample_rate_;
  Framer framer_;
  FeatureExtractor extractor_;  // Each clip gets a copy, for its buffers.
  Augmenter augmenter_;
  ClipFrontEnd front_end_;
};

}  // namespace

std::unique_ptr<Inputs> MakeAudioInputs(const InputOptions& options, int dim) {
  return std::make_unique<AudioInputs>(options, dim);
}

}  // namespace jebena
