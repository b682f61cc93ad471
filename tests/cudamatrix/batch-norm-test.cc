// The passes of batch-norm against their formulas.
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

constexpr float kEpsilon = 0.5;
constexpr float kTarget = 2;

// Of a column's terms, over all rows and blocks.
double MeanOver(const Matrix& shape, int block, int col, const auto& term) {
  const int blocks = shape.cols() / block;
  return Sum(shape.rows() * blocks,
             [&](int i) { return term(i / blocks, i % blocks * block + col % block); }) /
         (shape.rows() * blocks);
}

TEST_P(Operations, BatchNormMomentsOfBlocksAndOfAReluThatIsNotStored) {
  const Matrix values = RoundedToBfloat16(x_);
  for (const int block : BlockDims()) {
    for (const bool applies_relu : {false, true}) {
      const auto x = [&](int r, int c) {
        return applies_relu ? std::max(values(r, c), 0.0F) : values(r, c);
      };
      const auto square = [&](int r, int c) { return x(r, c) * x(r, c); };
      const int samples = rows_ * (cols_ / block);
      const op::BatchNormMoments op{Blank(2, cols_),
                                    {applies_relu ? PutRounded(values) : Put(values), applies_relu},
                                    {block, static_cast<float>(samples), kTarget},
                                    kEpsilon,
                                    Put(vector_).Cols(0, block),
                                    Put(vector_).Cols(0, block),
                                    {Put(vector_), Put(vector_)}};
      EXPECT_TRUE(Gives(op, [&](int row, int c) {
        const double mean = MeanOver(x_, block, c, x);
        return row == 0
                   ? mean
                   : kTarget / std::sqrt(MeanOver(x_, block, c, square) - mean * mean + kEpsilon);
      }));
      EXPECT_TRUE(Holds(op.sums, [&](int, int c) {
        return vector_(0, c) + samples * MeanOver(x_, block, c, x);
      }));
      EXPECT_TRUE(Holds(op.squares, [&](int, int c) {
        return vector_(0, c) + samples * MeanOver(x_, block, c, square);
      }));
      EXPECT_TRUE(Holds(op.relu.values, [&](int, int c) {
        return vector_(0, c) + Sum(rows_, [&](int r) { return x(r, c); });
      }));
      EXPECT_TRUE(Holds(op.relu.slopes, [&](int, int c) {
        return vector_(0, c) + Sum(rows_, [&](int r) { return x(r, c) > 0 ? 1 : 0; });
      }));
    }
  }
}

TEST_P(Operations, BatchNormWithReluDropoutAndABypassInTiles) {
  const Matrix x = RoundedToBfloat16(x_);
  const Matrix below = RoundedToBfloat16(g_);
  const Matrix moments = RandomMatrix(random_, 2, cols_);
  const int half = rows_ / 2;
  const Matrix mask = RandomMatrix(random_, std::max(half, 1), cols_);
  const auto y = [&](int r, int c) {
    return (std::max(x(r, c), 0.0F) - moments(0, c)) * moments(1, c) * mask(r % mask.rows(), c);
  };
  op::BatchNorm op{
      Blank(rows_, cols_), {Put(x), true}, Put(moments).Row(0), Put(moments).Row(1), Put(mask)};
  EXPECT_TRUE(Gives(op, y));

  // Its halves change places.
  const CuSubMatrix bypass = PutRounded(below, true);
  std::vector<CuTile> tiles = {{bypass.Rows(half, rows_ - half)}};
  if (half > 0) tiles.push_back({bypass.Rows(0, half), rows_ - half});
  op.out = op.x.values = PutRounded(WithPaddedRows(x, kNan), true);
  op.valid = ValidColumn();
  op.bypass = tiles;
  op.bypass_scale = 0.5;
  EXPECT_TRUE(Gives(
      op,
      [&](int r, int c) { return (IsValid(r) ? y(r, c) : 0) + 0.5 * below((r + half) % rows_, c); },
      kBfloat16Step));
}

TEST_P(Operations, BatchNormDerivMomentsOfBlocks) {
  const Matrix g = RoundedToBfloat16(g_);
  const Matrix mask = RandomMatrix(random_, 1, cols_);
  for (const int block : BlockDims()) {
    const Matrix moments(Tabulate(2, cols_, [&](int r, int c) { return x_(0, c % block) + r; }));
    const auto deriv = [&](int r, int c) { return g(r, c) * mask(0, c); };
    const auto product = [&](int r, int c) {
      return deriv(r, c) * (std::max(x_(r, c), 0.0F) - moments(0, c));
    };
    const int samples = rows_ * (cols_ / block);
    const op::BatchNormDerivMoments op{Blank(2, cols_),
                                       {Put(x_), true},
                                       PutRounded(g),
                                       Put(moments).Row(0),
                                       Put(moments).Row(1),
                                       Put(mask),
                                       {block, static_cast<float>(samples), kTarget}};
    EXPECT_TRUE(Gives(op, [&](int row, int c) {
      return row == 0 ? MeanOver(g, block, c, deriv)
                      : MeanOver(g, block, c, product) * std::pow(moments(1, c) / kTarget, 2);
    }));
  }
}

TEST_P(Operations, BatchNormBackwardWithDropoutAndReluOnValidRows) {
  const Matrix x = WithPaddedRows(x_, 0);
  const Matrix moments = RandomMatrix(random_, 4, cols_);
  const Matrix mask = RandomMatrix(random_, rows_ % 2 == 0 ? 2 : 1, cols_);
  const auto deriv = [&](int r, int c, double kept) {
    return moments(1, c) *
           (g_(r, c) * kept - moments(2, c) - (x(r, c) - moments(0, c)) * moments(3, c));
  };
  const auto masked = [&](int r, int c) {
    return IsValid(r) ? deriv(r, c, mask(r % mask.rows(), c)) : 0;
  };
  const CuSubMatrix rows = Put(moments);
  op::BatchNormBackward op{Blank(rows_, cols_), {Put(x)},    Put(g_),    rows.Row(0),
                           rows.Row(1),         rows.Row(2), rows.Row(3)};
  EXPECT_TRUE(Gives(op, [&](int r, int c) { return deriv(r, c, 1); }));

  op.dropout_mask = Put(mask);
  op.valid = ValidColumn();
  for (const CuSubMatrix& squares : {CuSubMatrix(), Put(Matrix(1, cols_))}) {
    op.out = op.y_deriv = Put(WithPaddedRows(g_, kNan));
    op.relu = {Put(vector_), squares};
    EXPECT_TRUE(
        Gives(op, [&](int r, int c) { return (x(r, c) > 0 ? masked(r, c) : 0) + vector_(0, c); }));
    EXPECT_TRUE(squares.empty() || Holds(squares, [&](int, int c) {
                  return Sum(rows_, [&](int r) { return masked(r, c) * masked(r, c); });
                }));
  }
}

TEST_P(Operations, BatchNormBackwardAppliesReluAndRoundsOnce) {
  const Matrix x = RoundedToBfloat16(x_);
  const Matrix g = RoundedToBfloat16(g_);
  const CuSubMatrix vector = Put(vector_);
  const CuSubMatrix deriv = PutRounded(g, true);
  const op::BatchNormBackward op{deriv, {PutRounded(x), true}, deriv, vector, vector, vector,
                                 vector};
  EXPECT_TRUE(Gives(
      op,
      [&](int r, int c) {
        const double v = vector_(0, c);
        return v * (g(r, c) - v - (std::max(x(r, c), 0.0F) - v) * v);
      },
      kBfloat16Step));
}

}  // namespace
}  // namespace jebena
