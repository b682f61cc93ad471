#include "cudamatrix/operations-test.h"

namespace jebena {
namespace {

TEST_P(Operations, Softmaxes) {
  const Matrix x(Tabulate(rows_, cols_, [&](int r, int c) { return x_(r, c) + 500; }));
  const DoubleMatrix log_sums = Tabulate(rows_, 1, [&](int r, int) {
    return std::log(Sum(cols_, [&](int c) { return std::exp(double{x(r, c)}); }));
  });
  const auto log_y = [&](int r, int c) { return x(r, c) - log_sums(r, 0); };
  const auto y = [&](int r, int c) { return std::exp(log_y(r, c)); };
  const DoubleMatrix sums = Tabulate(rows_, 2, [&](int r, int weighted) {
    return Sum(cols_, [&](int c) { return g_(r, c) * (weighted ? y(r, c) : 1); });
  });

  const CuSubMatrix out = Blank(rows_, cols_);
  EXPECT_TRUE(Gives(op::Softmax{op::SoftmaxKind::kPlain, out, Put(x)}, y));
  EXPECT_TRUE(Gives(op::SoftmaxBackward{op::SoftmaxKind::kPlain, Blank(rows_, cols_), out, Put(g_)},
                    [&](int r, int c) { return y(r, c) * (g_(r, c) - sums(r, 1)); }));
  EXPECT_TRUE(Gives(op::Softmax{op::SoftmaxKind::kLog, out, Put(x)}, log_y));
  EXPECT_TRUE(Gives(op::SoftmaxBackward{op::SoftmaxKind::kLog, Blank(rows_, cols_), out, Put(g_)},
                    [&](int r, int c) { return g_(r, c) - y(r, c) * sums(r, 0); }));
}

TEST_P(Operations, SoftmaxesAreFlooredAndPassNanOn) {
  for (const auto kind : {op::SoftmaxKind::kPlain, op::SoftmaxKind::kLog}) {
    const CuSubMatrix row = Blank(1, cols_);
    backend_->Run(op::Softmax{kind, row, row});
    EXPECT_TRUE(std::isnan(Download(*backend_, row)(0, 0)));
  }
  const CuSubMatrix extremes = Put({1, 2, {-1e30F, 1e30F}});
  const CuSubMatrix out = Blank(1, 2);
  backend_->Run(op::Softmax{op::SoftmaxKind::kPlain, out, extremes});
  EXPECT_EQ(Download(*backend_, out), Matrix(1, 2, {1e-20F, 1}));
}

TEST_P(Operations, Normalize) {
  constexpr double kTarget = 0.5;
  // Near zero the derivative is the difference of two huge terms.
  const Matrix x(
      Tabulate(rows_, cols_, [&](int r, int c) { return x_(r, c) + std::copysign(1, x_(r, c)); }));
  for (const int block : BlockDims()) {
    for (const int extra : {0, 1}) {
      const int wide = block + extra;
      const Matrix g = RandomMatrix(random_, rows_, cols_ / block * wide);
      const DoubleMatrix rms = Tabulate(rows_, cols_ / block, [&](int r, int b) {
        return std::sqrt(Sum(block, [&](int i) { return std::pow(x(r, b * block + i), 2); }) /
                         block);
      });
      const DoubleMatrix dots = Tabulate(rows_, cols_ / block, [&](int r, int b) {
        return Sum(block, [&](int i) { return g(r, b * wide + i) * x(r, b * block + i); });
      });
      EXPECT_TRUE(
          Gives(op::Normalize{Blank(rows_, g.cols()), Put(x), block, kTarget}, [&](int r, int c) {
            const double size = rms(r, c / wide);
            return c % wide == block ? std::log(size)
                                     : kTarget * x(r, c / wide * block + c % wide) / size;
          }));
      EXPECT_TRUE(Gives(op::NormalizeBackward{Blank(rows_, cols_), Put(x), Put(g), block, kTarget},
                        [&](int r, int c) {
                          const int b = c / block;
                          const double size = rms(r, b);
                          const double along =
                              (extra ? g(r, b * wide + block) : 0) - kTarget * dots(r, b) / size;
                          return kTarget * g(r, b * wide + c % block) / size +
                                 x(r, c) * along / (block * size * size);
                        }));
    }
  }
}

TEST_P(Operations, BatchNormCountsOnlyValidRows) {
  const Matrix x = WithPaddedRows(x_, 0);
  const Matrix g = WithPaddedRows(g_, 0);
  const int valid = rows_ - (rows_ + 1) / 3;
  for (const int block : BlockDims()) {
    const op::BatchNormShape shape{block, valid, 0.01F, 2};
    const int blocks = cols_ / block;
    const auto mean_of = [&](auto element) {
      return Tabulate(1, block, [&](int, int c) {
        return Sum(rows_ * blocks,
                   [&](int i) { return element(i / blocks, i % blocks * block + c); }) /
               (valid * blocks);
      });
    };
    const DoubleMatrix mean = mean_of(x);
    const DoubleMatrix square = mean_of([&](int r, int c) { return double{x(r, c)} * x(r, c); });
    const auto scale = [&](int c) {
      return 2 / std::sqrt(square(0, c % block) - std::pow(mean(0, c % block), 2) + 0.01);
    };
    const auto y = [&](int r, int c) { return (x(r, c) - mean(0, c % block)) * scale(c); };
    const op::BatchNormMoments forward{Blank(op::BatchNormShape::kMemoRows, cols_), Put(x),
                                       Put(Matrix(1, block)), Put(Matrix(1, block)), shape};
    backend_->Run(forward);
    op::BatchNorm batch_norm{Blank(rows_, cols_), Put(x),
                             forward.out.Row(op::BatchNormShape::kMeanRow),
                             forward.out.Row(op::BatchNormShape::kScaleRow)};
    EXPECT_TRUE(Gives(batch_norm, y));
    const Matrix factors = RandomMatrix(random_, rows_ % 2 == 0 ? 2 : 1, cols_);
    const auto factor = [&](int r, int c) { return factors(r % factors.rows(), c); };
    batch_norm.dropout_mask = Put(factors);
    batch_norm.bypass = Put(g_);
    batch_norm.bypass_scale = 0.5;
    batch_norm.valid = ValidColumn();
    EXPECT_TRUE(Gives(batch_norm, [&](int r, int c) {
      return (IsValid(r) ? y(r, c) * factor(r, c) : 0) + 0.5 * g_(r, c);
    }));
    EXPECT_TRUE(Holds(forward.sums, [&](int, int c) { return mean(0, c) * valid * blocks; }));
    EXPECT_TRUE(Holds(forward.squares, [&](int, int c) { return square(0, c) * valid * blocks; }));

    const auto scaled = [&](int r, int c) { return g(r, c) * factor(r, c); };
    const DoubleMatrix g_mean = mean_of(scaled);
    const DoubleMatrix gy_mean = mean_of([&](int r, int c) { return scaled(r, c) * y(r, c); });
    const auto deriv = [&](int r, int c) {
      return scale(c) * (scaled(r, c) - g_mean(0, c % block) - y(r, c) * gy_mean(0, c % block) / 4);
    };
    EXPECT_TRUE(Gives(
        op::BatchNormBackward{Blank(rows_, cols_), Put(x),
                              Put(Matrix(Tabulate(rows_, cols_, scaled))), forward.out, shape},
        deriv));
    for (const CuSubMatrix& squares : {CuSubMatrix(), Put(Matrix(1, cols_))}) {
      const CuSubMatrix in_place = Put(g);
      EXPECT_TRUE(
          Gives(op::BatchNormBackward{in_place, Put(x), in_place, forward.out, shape, Put(factors),
                                      ValidColumn(), op::FusedRelu{Put(vector_), squares}},
                [&](int r, int c) { return (x(r, c) > 0 ? deriv(r, c) : 0) + vector_(0, c); }));
      EXPECT_TRUE(squares.empty() || Holds(squares, [&](int, int c) {
                    return Sum(rows_,
                               [&](int r) { return IsValid(r) ? deriv(r, c) * deriv(r, c) : 0; });
                  }));
    }
  }
}

}  // namespace
}  // namespace jebena
