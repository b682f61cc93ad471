// Voice activity detection by log energy, which is column 0 of the features.
#pragma once

#include <span>

#include "base/options.h"
#include "matrix/matrix.h"

namespace jebena {

struct VadOptions {
  void Bind(Options& options);
  void Validate() const;

  float energy_threshold = 5;
  float energy_mean_scale = 0.5F;
  int frames_context = 0;
  float proportion_threshold = 0.6F;
};

// 1 for each voiced frame and 0 for the others. `features` must not be empty.
Vector DetectVoice(const Matrix& features, const VadOptions& options);

// The frames whose decision is not 0. Throws an ItemError if there is none, or if the lengths
// differ.
Matrix SelectVoicedFrames(const Matrix& features, std::span<const float> decisions);

}  // namespace jebena
