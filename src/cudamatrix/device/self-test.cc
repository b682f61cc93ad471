#include "cudamatrix/device/self-test.h"

#include <cmath>

#include "base/random.h"
#include "cudamatrix/cu-rand.h"
#include "cudamatrix/eager.h"

namespace jebena {
namespace {

constexpr int kRows = 37;
constexpr int kCols = 45;
constexpr uint64_t kSeed = 1;

// The column sums of the log-softmax of U'U, with U uniform.
Matrix OnDevice(Backend& backend) {
  Scratch scratch(backend);
  const CuSubMatrix uniform = scratch.Matrix(kRows, kCols);
  const CuSubMatrix gram = scratch.Matrix(kCols, kCols);
  CuRand(backend, kSeed).Uniform(uniform);
  backend.Run(op::Gemm{gram, uniform, uniform, Transpose::kLeft});
  backend.Run(op::Softmax{op::SoftmaxKind::kLog, gram, gram});
  return Download(backend, Eager(scratch, gram).ColumnSums().view());
}

DoubleVector OnHost() {
  Matrix uniform(kRows, kCols);
  Random random(kSeed);
  for (float& value : uniform.values()) value = random.Uniform();
  DoubleVector sums(kCols);
  for (int i = 0; i < kCols; ++i) {
    double sum_of_exp = 0;
    for (int j = 0; j < kCols; ++j) {
      double dot = 0;
      for (int row = 0; row < kRows; ++row) dot += uniform(row, i) * uniform(row, j);
      sums[j] += dot;
      sum_of_exp += std::exp(dot);
    }
    for (double& sum : sums) sum -= std::log(sum_of_exp);
  }
  return sums;
}

}  // namespace

void SelfTest(Backend& backend) {
  constexpr double kTolerance = 1e-4;
  const Matrix found = OnDevice(backend);
  const DoubleVector expected = OnHost();
  for (int col = 0; col < kCols; ++col) {
    Require(std::abs(found(0, col) - expected[col]) <= kTolerance * std::abs(expected[col]),
            "it computed {:g} where {:g} is right", found(0, col), expected[col]);
  }
}

}  // namespace jebena
