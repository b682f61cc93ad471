// Normalises each frame by the mean, and perhaps the variance, of a window of frames around it.
#pragma once

#include <string>

#include "base/options.h"
#include "matrix/matrix.h"

namespace jebena {

struct SlidingCmvnOptions {
  void Bind(Options& options);
  void Validate() const;

  int window = 600;
  int min_window = 100;
  bool center = false;
  bool norm_vars = false;
};

Matrix ApplySlidingCmvn(const Matrix& features, const SlidingCmvnOptions& options);

struct OnlineCmvnOptions {
  void Bind(Options& options);
  void Validate() const;

  int window = 600;
  int speaker_frames = 600;
  int global_frames = 200;
  bool norm_means = true;
  bool norm_vars = false;
  std::string skip_dims;
};

// The window ends at its frame. Until it is full, the statistics of the speaker's earlier
// utterances, which may be empty, and then the global ones stand in for the missing frames.
Matrix ApplyOnlineCmvn(const Matrix& features, const DoubleMatrix& speaker,
                       const DoubleMatrix& global, const OnlineCmvnOptions& options);

}  // namespace jebena
