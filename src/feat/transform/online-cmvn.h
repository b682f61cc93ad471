// Normalises each frame by a window that ends at it. Until that is full, the statistics of the
// speaker's earlier utterances, and then global ones, stand in for the missing frames.
#pragma once

#include <deque>
#include <limits>
#include <string>

#include "base/options.h"
#include "feat/transform/cmvn.h"

namespace jebena {

struct OnlineCmvnOptions {
  static OnlineCmvnOptions AsInVosk() { return {.min_energy = 50}; }

  // The options of Kaldi, which has no `min_energy`.
  void Bind(Options& options);
  void Validate() const;

  int window = 600;
  int speaker_frames = 600;
  int global_frames = 200;
  bool norm_means = true;
  bool norm_vars = false;
  std::string skip_dims;
  // A frame whose first column is no more than this goes on from the statistics of the one before.
  float min_energy = -std::numeric_limits<float>::infinity();
};

class OnlineCmvn {
 public:
  // `speaker` may be empty.
  OnlineCmvn(const OnlineCmvnOptions& options, DoubleMatrix global, DoubleMatrix speaker = {});

  // The utterance's next frames. Throws unless the statistics suit them.
  Matrix Apply(const Matrix& features);

 private:
  void FillWindow(const DoubleMatrix& prior, double most);

  OnlineCmvnOptions options_;
  CmvnOptions cmvn_;
  DoubleMatrix global_;
  DoubleMatrix speaker_;
  std::deque<Vector> window_;
  DoubleMatrix window_stats_;
  DoubleMatrix stats_;  // Those of the last frame, with what stood in.
};

}  // namespace jebena
