#include "base/integers.h"
#include "cudamatrix/tdnn-problems.h"

namespace jebena {
namespace {

struct Geometry {
  int filters_in, filters_out, height_in, height_out, step;
  std::vector<int> offsets;
};

TEST_P(Operations, ConvolutionAndItsGemms) {
  const int rows = std::min(rows_, 23);
  for (const Geometry& g : {Geometry{1, 27, 5, 5, 1, {-1, 0, 1}},
                            {41, 51, 6, 3, 2, {-2, 0, 1}},
                            {1, 16, 12, 6, 2, {-1, 0, 1, 2}},
                            {16, 24, 6, 3, 2, {-1, 0, 1, 2}},
                            {9, 2, 4, 1, 1, {2}},
                            {2, 127, 2, 2, 1, {0}},
                            {3, 8, 7, 4, 2, {-2, 0, 2}}}) {
    const op::ConvolutionShape shape{g.filters_in, g.filters_out, g.step, g.offsets};
    const Matrix x = RandomMatrix(random_, rows, g.height_in * g.filters_in);
    const Matrix d = RandomMatrix(random_, rows, g.height_out * g.filters_out);
    const Matrix w = RandomMatrix(random_, g.filters_out, Size(g.offsets) * g.filters_in);
    const Matrix b = RandomMatrix(random_, 1, g.filters_out);
    DoubleMatrix y(rows, d.cols());
    DoubleMatrix dx(rows, x.cols());
    DoubleMatrix dw(w.rows(), w.cols());
    for (int out = 0; out < d.cols(); ++out) {
      const int filter = out % g.filters_out;
      for (int k = 0; k < w.cols(); ++k) {
        const int height = out / g.filters_out * g.step + g.offsets[k / g.filters_in];
        const int in = height * g.filters_in + k % g.filters_in;
        for (int r = 0; height >= 0 && height < g.height_in && r < rows; ++r) {
          y(r, out) += double{w(filter, k)} * x(r, in);
          dx(r, in) += double{w(filter, k)} * d(r, out);
          dw(filter, k) += double{x(r, in)} * d(r, out);
        }
      }
    }
    EXPECT_TRUE(Gives(op::Convolve{Blank(rows, d.cols()), Put(x), Put(w), Put(b), shape},
                      [&](int r, int c) { return y(r, c) + b(0, c % g.filters_out); }));
    EXPECT_TRUE(Gives(op::Convolve{Put(d), Put(x), Put(w), {}, shape},
                      [&](int r, int c) { return y(r, c) + d(r, c); }));
    EXPECT_TRUE(Gives(op::ConvolveBackward{Blank(rows, x.cols()), Put(d), Put(w), shape}, dx));
    EXPECT_TRUE(Gives(op::ConvolveBackward{Put(x), Put(d), Put(w), shape, WriteMode::kAccumulate},
                      [&](int r, int c) { return dx(r, c) + x(r, c); }));
    EXPECT_TRUE(Gives(op::AddConvolutionGradient{Put(w), Put(x), Put(d), shape},
                      [&](int r, int c) { return dw(r, c) + w(r, c); }));
  }
}

// Against the same convolution as a TDNN GEMM, whose weights have a band for each frame.
TEST_P(Operations, ConvolutionOverTimeAndHeight) {
  for (const Geometry& g : {Geometry{17, 35, 3, 3, 1, {-1, 0, 1}},
                            {20, 16, 5, 2, 2, {-1, 1}},
                            {2, 3, 4, 4, 1, {0, 1}}}) {
    for (const Reads& reads : Arrangements(std::min(rows_, 61))) {
      const int taps = Size(reads);
      const int width = g.filters_in * Size(g.offsets);
      const std::vector frames(
          taps, op::ConvolutionShape{g.filters_in, g.filters_out, g.step, g.offsets});
      TdnnProblem s(random_, reads, g.height_in * g.filters_in, g.height_out * g.filters_out);
      const Matrix w = RandomMatrix(random_, g.filters_out, taps * width);
      const Matrix b = RandomMatrix(random_, 1, g.filters_out);
      DoubleMatrix dw(w);
      s.weights = Matrix(s.weights.rows(), s.weights.cols());
      for (int out = 0; out < s.y.cols(); ++out) {
        for (int k = 0; k < w.cols(); ++k) {
          const int height = out / g.filters_out * g.step + g.offsets[k % width / g.filters_in];
          if (height < 0 || height >= g.height_in) continue;
          const int in = k / width * s.source.cols() + height * g.filters_in + k % g.filters_in;
          s.weights(out, in) = w(out % g.filters_out, k);
          dw(out % g.filters_out, k) +=
              Sum(s.rows, [&](int r) { return s.x(r, in) * s.y(r, out); });
        }
      }
      const CuSubMatrix source = Put(s.source);
      const std::vector<CuTile> x = TilesOf(reads, source, WriteMode::kAccumulate);
      EXPECT_TRUE(
          Gives(op::Convolve2d{Blank(s.rows, s.y.cols()), x, Put(w), Put(b), frames},
                [&, y = s.Product()](int r, int c) { return y(r, c) + b(0, c % g.filters_out); }));
      EXPECT_TRUE(Gives(op::Convolve2dGradient{Put(w), Put(s.y), x, frames}, dw));

      std::vector<CuTile> x_deriv = x;
      x_deriv.front().mode = WriteMode::kOverwrite;
      backend_->Run(op::Convolve2dBackward{x_deriv, Put(s.y), Put(w), frames});
      EXPECT_TRUE(Holds(source, [&, dx = s.Derivative()](int r, int c) {
        const bool is_overwritten = r >= reads[0][0] && r < reads[0][0] + x.front().view.rows();
        return dx(r, c) + (is_overwritten ? 0 : s.source(r, c));
      }));
    }
  }
}

}  // namespace
}  // namespace jebena
