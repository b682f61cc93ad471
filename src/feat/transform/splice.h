#pragma once

#include "base/options.h"
#include "matrix/matrix.h"

namespace jebena {

struct SpliceOptions {
  void Bind(Options& options);
  void Validate() const;

  // One of them may be negative, for frames that all lie on the other side.
  int left_context = 4;
  int right_context = 4;
};

// Row t joins frames t - left ... t + right. The first and last frames repeat beyond the ends.
Matrix SpliceFrames(const Matrix& features, const SpliceOptions& options);

}  // namespace jebena
