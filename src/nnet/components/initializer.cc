#include "nnet/components/initializer.h"

#include <new>

#include "base/limits.h"

namespace jebena {

Matrix Initializer::GaussianMatrix(int rows, int64_t cols, float stddev) {
  Require(cols <= kMaxDim, "its matrix would have {} columns; the limit is {}", cols, kMaxDim);
  return {rows, static_cast<int>(cols), GaussianVector(rows * cols, 0, stddev)};
}

Vector Initializer::GaussianVector(int64_t count, float mean, float stddev) {
  Require(stddev >= 0, "a standard deviation cannot be negative, found {}", stddev);
  total_ += count;
  Require(total_ <= kMaxParameters, "the network would have {} parameters; the limit is {}", total_,
          kMaxParameters);
  Vector values;
  try {
    values.assign(count, mean);
  } catch (const std::bad_alloc&) {
    throw Error("there is not enough memory for {} parameters", count);
  }
  if (stddev > 0) {
    for (float& value : values) value += stddev * random_.Gaussian();
  }
  return values;
}

}  // namespace jebena
