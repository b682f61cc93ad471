// From a clip's raw features to the inputs of the network.
#pragma once

#include <optional>

#include "feat/augment/scrambler.h"
#include "feat/feature-extractor.h"
#include "feat/ivector/ivector-extractor.h"
#include "feat/transform/sliding-cmvn.h"
#include "train/loader/inputs.h"

namespace jebena {

class ClipFrontEnd {
 public:
  ClipFrontEnd(const InputOptions& options, const FeatureOptions& features, int dim);

  // Several threads may call it.
  [[nodiscard]] LoadedInput Prepare(Matrix features, const Draw& draw) const;

 private:
  [[nodiscard]] LoadedInput Normalize(Matrix features, Variation variation, uint64_t seed) const;
  [[nodiscard]] Vector IvectorOf(const Matrix& features, Variation variation, uint64_t seed) const;

  std::optional<SlidingCmvnOptions> sliding_cmvn_;
  DoubleMatrix global_cmvn_;
  std::optional<IvectorExtractor> extractor_;
  std::optional<Scrambler> scrambler_;
};

}  // namespace jebena
