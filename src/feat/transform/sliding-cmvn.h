// Normalises each frame by the mean, and perhaps the variance, of a window of frames around it.
#pragma once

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

}  // namespace jebena
