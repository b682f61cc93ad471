// Appends time derivatives to features. The first is the regression k[j] = j / sum(j * j) over
// j = -window ... window; each further order convolves the previous kernel with k. Every order
// reads the original frames, whose first and last are repeated beyond the ends.
#pragma once

#include <vector>

#include "base/options.h"
#include "matrix/matrix.h"

namespace jebena {

struct DeltaOptions {
  void Bind(Options& options);

  int order = 2;
  int window = 2;
};

class Deltas {
 public:
  explicit Deltas(const DeltaOptions& options);

  // Has order + 1 blocks of columns; the first is `features`.
  [[nodiscard]] Matrix Append(const Matrix& features) const;

 private:
  std::vector<DoubleVector> kernels_;
};

}  // namespace jebena
