#include "train/optimizer/orthonormal.h"

#include <gmock/gmock.h>

#include "cudamatrix/cpu/cpu-backend.h"
#include "matrix/linalg/linalg.h"
#include "support/matrices.h"

namespace jebena {
namespace {

using testing::DoubleNear;
using testing::Each;

DoubleVector SingularValuesAfter(int steps, const Matrix& weights, float scale) {
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  CuMatrix device(*backend);
  device.Assign(weights);
  for (int step = 0; step < steps; ++step) ConstrainOrthonormal(*backend, device.view(), scale);
  return SingularValueDecomposition(DoubleMatrix(Download(*backend, device.view()))).values;
}

TEST(OrthonormalConstraint, OneStepMovesEachSingularValueByTheFormula) {
  // s - (s^2 - 4) s / 8.
  EXPECT_THAT(SingularValuesAfter(1, {2, 3, {0, 1, 0, 0, 0, 2.5}}, 2),
              testing::ElementsAre(DoubleNear(1.796875, 1e-6), DoubleNear(1.375, 1e-6)));
}

TEST(OrthonormalConstraint, MakesWideAndTallMatricesSemiOrthogonal) {
  Random random(1);
  for (const Matrix& weights :
       {RandomMatrix(random, 8, 25, 0.2F), RandomMatrix(random, 25, 8, 0.2F)}) {
    EXPECT_THAT(SingularValuesAfter(10, weights, 1.5), Each(DoubleNear(1.5, 1e-5)));
    const DoubleVector floating = SingularValuesAfter(25, weights, -1);
    EXPECT_THAT(floating, Each(DoubleNear(floating.front(), 1e-5)));
    EXPECT_NEAR(floating.front(), 1, 0.15);
  }
}

TEST(OrthonormalConstraint, LeavesAZeroMatrixAlone) {
  EXPECT_THAT(SingularValuesAfter(1, Matrix(3, 5), -1), Each(0));
}

}  // namespace
}  // namespace jebena
