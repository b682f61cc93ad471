// TDNN GEMMs against sums in double.
#include "cudamatrix/tdnn-problems.h"

namespace jebena {
namespace {

TEST_P(Operations, TdnnGemm) {
  for (const TdnnProblem& s : Problems(random_, rows_, cols_)) {
    const DoubleMatrix product = s.Product();
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    const Matrix bias = RandomMatrix(random_, 1, s.y.cols());
    const CuSubMatrix weights = Put(s.weights);
    backend_->Freeze(*weights.buffer());
    EXPECT_TRUE(Gives(
        op::TdnnGemm{Blank(s.rows, s.y.cols()), x, weights, Put(bias), WriteMode::kOverwrite, true},
        [&](int r, int c) { return std::max(product(r, c) + bias(0, c), 0.0); }));
    EXPECT_TRUE(Gives(op::TdnnGemm{Put(s.y), x, weights, {}, WriteMode::kAccumulate},
                      [&](int r, int c) { return product(r, c) + s.y(r, c); }));

    const CuSubMatrix squares = Put(s.y).Cols(0, 1);
    backend_->Run(op::TdnnGemm{.out = Put(s.y),
                               .x = x,
                               .weights = weights,
                               .mode = WriteMode::kAccumulate,
                               .x_squares = squares});
    EXPECT_TRUE(Holds(squares, [&](int r, int) {
      return s.y(r, 0) + Sum(s.x.cols(), [&](int k) { return s.x(r, k) * s.x(r, k); });
    }));
  }
}

TEST_P(Operations, TdnnGemmsSeeChangesToWeightsThatAreNotFrozen) {
  const TdnnProblem s(random_, Arrangements(rows_)[1], cols_, cols_ / 9 + 1);
  const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
  const op::TdnnGemm op{Blank(rows_, s.y.cols()), x, Put(s.weights)};
  backend_->Run(op);
  backend_->Run(op::Copy(op.weights, op.weights, 2));
  EXPECT_TRUE(Gives(op, [product = s.Product()](int r, int c) { return 2 * product(r, c); }));
  backend_->Upload(op.weights, s.weights.values());
  EXPECT_TRUE(Gives(op, s.Product()));
}

TEST_P(Operations, TdnnGemmBackward) {
  for (const TdnnProblem& s : Problems(random_, rows_, cols_)) {
    const DoubleMatrix deriv = s.Derivative();
    const CuSubMatrix out = Put(s.source);
    std::vector<CuTile> tiles = TilesOf(s.reads, out, WriteMode::kAccumulate);
    CuTile& first = tiles.front();
    first.mode = WriteMode::kOverwrite;
    backend_->Run(op::TdnnGemmBackward{tiles, Put(s.y), Put(s.weights)});
    EXPECT_TRUE(Holds(out, [&](int r, int c) {
      const bool is_overwritten = r >= s.reads[0][0] && r < s.reads[0][0] + first.view.rows();
      return deriv(r, c) + (is_overwritten ? 0 : s.source(r, c));
    }));
  }
}

TEST_P(Operations, TdnnGemmGradient) {
  for (const TdnnProblem& s : Problems(random_, rows_, cols_)) {
    const std::vector<CuTile> x = TilesOf(s.reads, Put(s.source), WriteMode::kOverwrite);
    EXPECT_TRUE(Gives(op::TdnnGemmGradient{Put(s.weights), Put(s.y), x}, [&](int r, int c) {
      return s.weights(r, c) + Sum(s.rows, [&](int k) { return s.y(k, r) * s.x(k, c); });
    }));
  }
}

}  // namespace
}  // namespace jebena
