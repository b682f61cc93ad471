// Runs a network over whole utterances, in test mode, chunk by chunk. Frames beyond either end
// repeat the first or the last one.
#pragma once

#include "base/options.h"
#include "nnet/computer/computer.h"
#include "nnet/plan/context.h"

namespace jebena {

struct InferenceOptions {
  void Bind(Options& options);
  void Validate() const;

  int frames_per_chunk = 50;
  int frame_subsampling_factor = 1;
  int extra_left_context = 0;
  int extra_right_context = 0;
  int extra_left_context_initial = -1;
  int extra_right_context_final = -1;
  float acoustic_scale = 1;
  bool apply_exp = false;
};

class UtteranceComputer {
 public:
  UtteranceComputer(Backend& backend, Network network, const InferenceOptions& options);

  // One row for every frame-subsampling-factor frames. Empty or non-finite features are an
  // ItemError.
  Matrix Compute(const Matrix& features);

 private:
  // Computes the rows of `result` from `first_row` on.
  void ComputeChunk(const Matrix& features, int first_row, int rows, Matrix& result);

  InferenceOptions options_;
  Context context_;
  DeviceNetwork network_;
  Computer computer_;
  int rows_per_chunk_;
};

}  // namespace jebena
