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

TEST_P(Operations, CrossEntropyBackwardWorksInPlace) {
  const SparseMatrix labels = RandomSparse(rows_, cols_);
  DoubleMatrix dense(rows_, cols_);
  DoubleMatrix sums(rows_, 1);
  for (int r = 0; r < rows_; ++r) {
    for (const SparseElement& label : labels.Row(r))
      sums(r, 0) += dense(r, label.index) = label.value;
  }
  CuSparseMatrix device(*backend_);
  const CuSubMatrix y = Put(g_);
  const CuSubMatrix squares = Put(vector_);
  EXPECT_TRUE(Gives(op::CrossEntropyBackward{y, y, device.Assign(labels), squares},
                    [&](int r, int c) { return dense(r, c) - std::exp(g_(r, c)) * sums(r, 0); }));
  EXPECT_TRUE(Holds(squares, [&](int, int c) {
    return vector_(0, c) + Sum(rows_, [&](int r) { return dense(r, c) * dense(r, c); });
  }));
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

TEST_P(Operations, LayerNormKeepsItsDigitsFarFromZero) {
  constexpr float kEpsilon = 0.25;
  const Matrix x(Tabulate(rows_, cols_, [&](int r, int c) { return x_(r, c) + 20; }));
  const Matrix offsets = RandomMatrix(random_, 1, cols_);
  const auto means_of = [&](auto element) {
    return Tabulate(rows_, 1, [&](int r, int) {
      return Sum(cols_, [&](int c) { return element(r, c); }) / cols_;
    });
  };
  const DoubleMatrix mean = means_of([&](int r, int c) { return x(r, c); });
  const DoubleMatrix variance =
      means_of([&](int r, int c) { return std::pow(x(r, c) - mean(r, 0), 2); });
  const auto scale = [&](int r) { return 1 / std::sqrt(variance(r, 0) + kEpsilon); };
  const auto z = [&](int r, int c) { return (x(r, c) - mean(r, 0)) * scale(r); };
  EXPECT_TRUE(
      Gives(op::LayerNorm{.out = Blank(rows_, cols_), .in = Put(x), .epsilon = kEpsilon}, z));
  EXPECT_TRUE(
      Gives(op::LayerNorm{Blank(rows_, cols_), Put(x), Put(vector_), Put(offsets), kEpsilon},
            [&](int r, int c) { return z(r, c) * vector_(0, c) + offsets(0, c); }));

  const auto dz = [&](int r, int c) { return double{g_(r, c)} * vector_(0, c); };
  const DoubleMatrix dz_mean = means_of(dz);
  const DoubleMatrix along = means_of([&](int r, int c) { return dz(r, c) * z(r, c); });
  EXPECT_TRUE(Gives(
      op::LayerNormBackward{Blank(rows_, cols_), Put(x), Put(g_), Put(vector_), kEpsilon},
      [&](int r, int c) { return scale(r) * (dz(r, c) - dz_mean(r, 0) - z(r, c) * along(r, 0)); }));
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

}  // namespace
}  // namespace jebena
