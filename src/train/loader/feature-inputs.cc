// Stored features, in chunks whose places change from pass to pass.
#include "examples/example-mask.h"
#include "train/loader/inputs.h"
#include "train/loader/matrix-cache.h"

namespace jebena {
namespace {

class FeatureInputs final : public Inputs {
 public:
  FeatureInputs(const InputOptions& options, int dim)
      : dim_(dim), chunker_({.sizes = options.chunk_sizes, .subsampling = options.subsampling}) {}

  [[nodiscard]] int Measure(const std::string& location) const override {
    const auto features = ReadObject<GeneralMatrix>(location);
    RequireUsable(features, FrameMask(features.rows()));
    Require(features.cols() == dim_, "the features have dim {}, but the network's input has dim {}",
            features.cols(), dim_);
    return features.rows();
  }

  [[nodiscard]] int Frames(int length) const override { return length; }
  [[nodiscard]] int passes_per_epoch() const override { return 1; }

  [[nodiscard]] int CountExamples(const UtteranceSize& size, uint64_t seed) const override {
    return Size(ChunkSizes(size.length, seed));
  }

  [[nodiscard]] std::vector<Draw> Cut(const UtteranceSize& size,
                                      const Visit& visit) const override {
    const uint64_t seed = DeriveSeed(visit.seed, visit.pass);
    Random random(seed);
    std::vector<Draw> draws;
    for (FrameChunk& chunk :
         chunker_.Place(ChunkSizes(size.length, visit.seed), size.length, random)) {
      draws.push_back(
          {visit.utterance, DeriveSeed(seed, draws.size()), visit.variation, std::move(chunk)});
    }
    return draws;
  }

  [[nodiscard]] LoadedInput Load(const IndexEntry& entry, const Draw& draw) const override {
    const int frames = entry.size.length;
    const MatrixCache::Pointer features =
        draw.chunk.frames < frames
            ? cache_.Read(entry.input)
            : std::make_shared<const GeneralMatrix>(ReadObject<GeneralMatrix>(entry.input));
    Require(features->rows() == frames && features->cols() == dim_,
            "{} has changed since it was indexed", entry.input);
    return {features, 0, frames};
  }

 private:
  [[nodiscard]] std::vector<int> ChunkSizes(int frames, uint64_t seed) const {
    Random random(seed);
    return frames < chunker_.min_frames() ? std::vector{frames}
                                          : chunker_.ChooseSizes(frames, random);
  }

  int dim_;
  Chunker chunker_;
  mutable MatrixCache cache_;
};

}  // namespace

std::unique_ptr<Inputs> MakeFeatureInputs(const InputOptions& options, int dim) {
  return std::make_unique<FeatureInputs>(options, dim);
}

}  // namespace jebena
