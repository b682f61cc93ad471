// The CPU's products in int8, against sums in double.
#include "cudamatrix/cpu/cpu-backend.h"
#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr double kInt8Tolerance = 0.025;

std::vector<Setting> Int8Settings() {
  std::vector<Setting> settings;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    if (!MakeCpuBackend(1)->Offers(Precision::kInt8)) continue;
    settings.push_back({"cpu", target, 1, 7, 67});
    settings.push_back({"cpu", target, 3, 50, 200});
  }
  hwy::SetSupportedTargetsForTest(0);
  return settings;
}

class Int8 : public Operations {
 protected:
  static constexpr int kOutputs = 37;

  static op::TdnnGemm InInt8(op::TdnnGemm op) {
    op.precision = Precision::kInt8;
    return op;
  }

  CuSubMatrix Frozen(const Matrix& weights) {
    const CuSubMatrix view = Put(weights);
    backend_->Freeze(*view.buffer());
    return view;
  }

  Matrix Gemm(const Matrix& x, const Matrix& weights, bool applies_relu = false) {
    const CuTile tile{Put(x)};
    const op::TdnnGemm op{.out = Blank(x.rows(), weights.rows()),
                          .x = {&tile, 1},
                          .weights = Frozen(weights),
                          .applies_relu = applies_relu};
    backend_->Run(InInt8(op));
    return Download(*backend_, op.out);
  }

  static DoubleMatrix Exact(const Matrix& x, const Matrix& weights) {
    return Tabulate(x.rows(), weights.rows(), [&](int r, int c) {
      return Sum(x.cols(), [&](int k) { return double{x(r, k)} * weights(c, k); });
    });
  }

  const Matrix weights_ = RandomMatrix(random_, kOutputs, cols_);
};

INSTANTIATE_TEST_SUITE_P(Cpu, Int8, testing::ValuesIn(Int8Settings()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Int8);

// Two taps share rows, the second lacks the first row, and a third is narrower and starts where
// the first does. The most outputs take several blocks.
TEST_P(Int8, TdnnGemmsAreNearButNotExact) {
  constexpr int kNarrow = 64;
  const CuSubMatrix source = Put(x_);
  const std::vector<CuTile> tiles = {{source},
                                     {source.Rows(0, rows_ - 1), 1, cols_},
                                     {source.Rows(0, 2).Cols(0, kNarrow), 0, 2 * cols_},
                                     {source.Rows(2, rows_ - 2).Cols(0, kNarrow), 2, 2 * cols_}};
  const Matrix x(Tabulate(rows_, 2 * cols_ + kNarrow, [&](int row, int col) {
    const int from = col / cols_ == 1 ? row - 1 : row;
    return from < 0 ? 0 : x_(from, col % cols_);
  }));
  for (const int outputs : {16, kOutputs, 1030}) {
    const Matrix weights = RandomMatrix(random_, outputs, x.cols());
    const Matrix bias = RandomMatrix(random_, 1, outputs, 30);
    const Matrix before = RandomMatrix(random_, rows_, outputs, 30);
    const DoubleMatrix exact = Exact(x, weights);
    const CuSubMatrix frozen = Frozen(weights);
    const op::TdnnGemm affine{Blank(rows_, outputs), tiles, frozen, Put(bias),
                              WriteMode::kOverwrite, true};
    const auto with_relu = [&](int r, int c) { return std::max(exact(r, c) + bias(0, c), 0.0); };
    EXPECT_TRUE(Gives(InInt8(affine), with_relu, kInt8Tolerance));
    EXPECT_FALSE(Holds(affine.out, with_relu, 1e-4));
    EXPECT_TRUE(Gives(
        InInt8({Put(before), tiles, frozen, {}, WriteMode::kAccumulate}),
        [&](int r, int c) { return exact(r, c) + before(r, c); }, kInt8Tolerance));
  }
}

// Without the rotation a step would be 200 / 191, and its rounding 0.3 of what the others add up
// to.
TEST_P(Int8, AFewLargeValuesLeaveLevelsForTheOthers) {
  constexpr int kDepth = 2 * 256 + 11;
  Matrix x(Tabulate(rows_, kDepth, [&](int, int) { return 50 + random_.Gaussian(); }));
  const Matrix weights = RandomMatrix(random_, 260, kDepth);
  for (int row = 0; row < rows_; ++row) x(row, 300) += 200;
  const Matrix found = Gemm(x, weights);
  const DoubleMatrix exact = Exact(x, weights);
  const double squares = Sum(Size(exact.values()), [&](int i) {
    return std::pow(found.values()[i] - exact.values()[i], 2);
  });
  EXPECT_LT(std::sqrt(squares / Size(exact.values()) / kDepth), 0.2);
  x(0, 7) = kInfinity;
  EXPECT_TRUE(std::isnan(Gemm(x, weights)(0, 0)));
}

// Rows that are at their top level but for one place meet every pattern of eight weights. Rounding
// then costs less than the step of a weight, and a single overflow hundreds of them.
TEST_P(Int8, ExtremeValuesDoNotOverflow) {
  const Matrix x(Tabulate(rows_, cols_, [](int row, int col) { return col == row ? 0 : 1; }));
  for (const auto& [off, on] : {std::pair(0, 1), {0, -1}, {-1, 1}}) {
    const Matrix weights(Tabulate(256, cols_, [off = off, on = on](int pattern, int col) {
      return (pattern >> col % 8 & 1) != 0 ? on : off;
    }));
    EXPECT_TRUE(IsNear(Gemm(x, weights), Exact(x, weights), 1.0 / 40 / cols_));
  }
}

TEST_P(Int8, EachRowAndOutputHasItsOwnScale) {
  const auto scale = [](int i) { return std::ldexp(1.0F, 20 * (i % 5 - 2)); };
  const auto scaled = [&](const Matrix& m) {
    return Matrix(Tabulate(m.rows(), m.cols(), [&](int r, int c) { return scale(r) * m(r, c); }));
  };
  const Matrix found = Gemm(scaled(x_), scaled(weights_));
  const auto unscaled = [&](int r, int c) { return found(r, c) / scale(r) / scale(c); };
  EXPECT_TRUE(IsNear(Tabulate(rows_, kOutputs, unscaled), Gemm(x_, weights_), 0));
}

TEST_P(Int8, ARowGivesTheSameAlone) {
  const Matrix all = Gemm(x_, weights_);
  for (const int row : {0, 2, rows_ - 1}) {
    const Matrix alone = Gemm(x_.Block(row, 1, 0, cols_), weights_);
    EXPECT_TRUE(IsNear(alone, all.Block(row, 1, 0, kOutputs), 0));
  }
}

TEST_P(Int8, ConstantRowsAreExact) {
  const Matrix x(Tabulate(rows_, cols_, [](int row, int) { return row - 2; }));
  Matrix weights = weights_;
  std::fill_n(weights.Row(3).begin(), cols_, 0.0F);
  EXPECT_TRUE(IsNear(Gemm(x, weights), Exact(x, weights), kTolerance));
}

TEST_P(Int8, WhatIsNotFiniteGivesNanInItsOwnRowOrColumn) {
  for (const float bad : {kNan, kInfinity, -kInfinity}) {
    for (const int place : {0, 9, cols_ - 1}) {
      Matrix x = x_;
      Matrix weights = weights_;
      x(2, place) = weights(5, place) = bad;
      const Matrix found = Gemm(x, weights, true);
      EXPECT_TRUE(
          IsNear(Tabulate(rows_, kOutputs, [&](int r, int c) { return std::isnan(found(r, c)); }),
                 Tabulate(rows_, kOutputs, [](int r, int c) { return r == 2 || c == 5; }), 0));
    }
  }
}

TEST_P(Int8, SmallLayersStayInFloat) {
  for (const auto& [outputs, depth] : {std::pair(15, 64), {16, 63}}) {
    const Matrix x = RandomMatrix(random_, rows_, depth);
    const Matrix weights = RandomMatrix(random_, outputs, depth);
    EXPECT_TRUE(IsNear(Gemm(x, weights), Exact(x, weights), kTolerance));
  }
}

}  // namespace
}  // namespace jebena
