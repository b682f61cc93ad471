// Where the network's input comes from: stored features, or audio. Several threads may call all
// this.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "feat/feature-config.h"
#include "matrix/general-matrix.h"
#include "train/loader/data-index.h"
#include "train/loader/draw.h"

namespace jebena {

struct InputOptions {
  // Those that the index depends on.
  void Bind(Options& options);
  // Those of the training alone.
  void BindVariation(Options& options);

  [[nodiscard]] bool IsAudio() const { return features.IsGiven(); }

  FeatureConfig features;
  int subsampling = 1;
  std::string cmvn_config;
  std::string global_cmvn;
  std::string ivector_folder;
  float distillation = 0;
  std::string chunk_sizes = "48";
  AugmentOptions augment;
};

// An utterance's features, of which an example takes a chunk.
struct LoadedInput {
  std::shared_ptr<const GeneralMatrix> features;
  // The frames of the utterance itself. Around them is silence that augmentation has added.
  int first_own_frame = 0;
  int end_own_frame = 0;
  Vector ivector;
  // For distillation: an input of the same length, that has no targets.
  std::shared_ptr<const LoadedInput> scrambled;
};

class Inputs {
 public:
  virtual ~Inputs() = default;

  // For the index. Throws an ItemError if the utterance is of no use.
  [[nodiscard]] virtual int Measure(const std::string& location) const = 0;
  // Of a length that Measure() gave, without augmentation.
  [[nodiscard]] virtual int Frames(int length) const = 0;

  // Passes over the utterances that make an epoch.
  [[nodiscard]] virtual int passes_per_epoch() const = 0;
  // It is the same in every pass.
  [[nodiscard]] virtual int CountExamples(const UtteranceSize& size, uint64_t seed) const = 0;
  [[nodiscard]] virtual std::vector<Draw> Cut(const UtteranceSize& size,
                                              const Visit& visit) const = 0;

  [[nodiscard]] virtual LoadedInput Load(const IndexEntry& entry, const Draw& draw) const = 0;
};

// `dim` is that of the network's input.
std::unique_ptr<Inputs> MakeInputs(const InputOptions& options, int dim);

// The two kinds.
std::unique_ptr<Inputs> MakeFeatureInputs(const InputOptions& options, int dim);
std::unique_ptr<Inputs> MakeAudioInputs(const InputOptions& options, int dim);

}  // namespace jebena
