// Makes the first values of a new network's tensors, within the limit on their total size.
#pragma once

#include <cstdint>

#include "base/random.h"
#include "matrix/matrix.h"

namespace jebena {

class Initializer {
 public:
  explicit Initializer(uint64_t seed) : random_(seed) {}

  Matrix GaussianMatrix(int rows, int64_t cols, float stddev);
  Vector GaussianVector(int64_t count, float mean, float stddev);

 private:
  Random random_;
  int64_t total_ = 0;
};

}  // namespace jebena
