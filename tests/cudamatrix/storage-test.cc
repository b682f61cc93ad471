// Matrices that are stored in bf16.
#include "cudamatrix/tdnn-problems.h"

namespace jebena {
namespace {

TEST_P(Operations, MapsRoundToTheNearestBfloat16AndKeepNan) {
  for (const bool is_aligned : {false, true}) {
    const CuSubMatrix x = PutRounded(x_, is_aligned);
    EXPECT_TRUE(Holds(x, RoundedToBfloat16(x_), 0));
    const CuSubMatrix column = PutRounded(g_).Cols(0, 1);
    EXPECT_TRUE(Gives(
        op::Map{Functor::kMultiply, x, {x, column}},
        [&](int r, int c) {
          return RoundedToBfloat16(RoundedToBfloat16(x_(r, c)) * RoundedToBfloat16(g_(r, 0)));
        },
        0));
    backend_->Run(op::Fill(x, 1 + 0x3p-8F));  // A tie.
    EXPECT_TRUE(Holds(
        x, [](int, int) { return 1 + 0x1p-6; }, 0));
    backend_->Run(op::Fill(x, kNan));
    backend_->Run(op::ZeroRows{x, ValidColumn()});
    const Matrix found = Get(x);
    for (int row = 0; row < rows_; ++row) {
      EXPECT_TRUE(std::ranges::all_of(
          found.Row(row), [&](float v) { return IsValid(row) ? std::isnan(v) : v == 0; }));
    }
  }
}

TEST_P(Operations, SumsOfBfloat16AreTakenInFloat) {
  const Matrix x = RoundedToBfloat16(x_);
  for (const bool is_aligned : {false, true}) {
    const CuSubMatrix narrow = PutRounded(x, is_aligned);
    EXPECT_TRUE(Gives(op::RowDots(Blank(rows_, 1), narrow, Put(g_)), [&](int r, int) {
      return Sum(cols_, [&](int c) { return x(r, c) * g_(r, c); });
    }));
    EXPECT_TRUE(Gives(op::ColumnSums{Functor::kSquare, Blank(1, cols_), {narrow}}, [&](int, int c) {
      return Sum(rows_, [&](int r) { return x(r, c) * x(r, c); });
    }));
  }
}

TEST_P(Operations, SoftmaxBackwardRoundsItsResult) {
  const op::SoftmaxBackward exact{op::SoftmaxKind::kPlain, Blank(rows_, cols_), Put(x_), Put(g_)};
  backend_->Run(exact);
  EXPECT_TRUE(Gives(op::SoftmaxBackward{exact.kind, PutRounded(x_, true), exact.y, exact.y_deriv},
                    RoundedToBfloat16(Get(exact.out)), 0));
}

TEST_P(Operations, OtherOperationsRefuseBfloat16) {
  EXPECT_THROW(
      backend_->Run(op::Softmax{op::SoftmaxKind::kLog, Blank(rows_, cols_), PutRounded(x_)}),
      std::logic_error);
}

TEST_P(Operations, GemmsTakeBfloat16Anywhere) {
  const Matrix x = RoundedToBfloat16(x_);
  const auto gram = [&](int i, int j) {
    return Sum(rows_, [&](int r) { return x(r, i) * x(r, j); });
  };
  EXPECT_TRUE(Gives(op::Gemm{Blank(cols_, cols_), PutRounded(x), Put(x), Transpose::kLeft}, gram));
  const CuSubMatrix ones = PutRounded(Matrix(Tabulate(cols_, cols_, [](int, int) { return 1; })));
  EXPECT_TRUE(Gives(
      op::Gemm{ones, Put(x), Put(x), Transpose::kLeft, 2, WriteMode::kAccumulate},
      [&](int i, int j) { return 1 + 2 * gram(i, j); }, kBfloat16Step));
}

// Each tap's term may be rounded by itself.
TEST_P(Operations, TdnnGemmsTakeBfloat16) {
  for (TdnnProblem& s : Problems(random_, rows_, cols_)) {
    s.RoundToBfloat16();
    const double tolerance = kBfloat16Step * (1 + Size(s.reads));
    const std::vector<CuTile> x =
        TilesOf(s.reads, PutRounded(s.source, true), WriteMode::kOverwrite);
    const Matrix bias = RoundedToBfloat16(RandomMatrix(random_, 1, s.y.cols()));
    const DoubleMatrix product = s.Product();
    EXPECT_TRUE(Gives(
        op::TdnnGemm{PutRounded(s.y, true), x, Put(s.weights), Put(bias)},
        [&](int r, int c) { return product(r, c) + bias(0, c); }, tolerance));
    EXPECT_TRUE(Gives(op::TdnnGemm{Put(s.y), x, Put(s.weights), {}, WriteMode::kAccumulate},
                      [&](int r, int c) { return product(r, c) + s.y(r, c); }));

    const CuSubMatrix deriv = PutRounded(s.source);
    const std::vector<CuTile> tiles = TilesOf(s.reads, deriv, WriteMode::kAccumulate);
    backend_->Run(op::TdnnGemmBackward{tiles, PutRounded(s.y), Put(s.weights)});
    EXPECT_TRUE(Holds(
        deriv, [&, sums = s.Derivative()](int r, int c) { return sums(r, c) + s.source(r, c); },
        tolerance));
  }
}

}  // namespace
}  // namespace jebena
