
#include <algorithm>
#include <array>
#include <cmath>

#include "cudamatrix/capture-scope.h"
#include "cudamatrix/device/trials.h"

namespace jebena {
namespace {

constexpr int kRows = 48;
constexpr int kInputs = 32;
constexpr int kHidden = 64;
constexpr int kClasses = 16;

// Odd multiples of `step`, up to 15 times it.
CuSubMatrix OddMultiples(Trial& trial, int rows, int cols, float step) {
  Matrix values(rows, cols);
  for (float& value : values.values()) {
    value = step * static_cast<float>(2 * trial.random().Integer(-8, 7) + 1);
  }
  return trial.Put(values);
}

CuSparseView Labels(Trial& trial) {
  SparseMatrix labels(kClasses);
  while (labels.rows() < kRows) labels.AppendRow({{{trial.random().Integer(0, kClasses - 1), 1}}});
  return trial.Put(labels);
}

struct Classifier {
  void Forward(uint64_t seed) const {
    backend.Run(op::Affine{hidden, x, weights, bias, precision});
    backend.Run(op::Map{Functor::kRelu, hidden, {hidden}});
    backend.Run(op::RandomMask{mask, seed, 0.25, 1});
    backend.Run(
        op::Map{Functor::kBatchNorm, normalized, {hidden, moments.Row(0), moments.Row(1), mask}});
    backend.Run(op::Affine{y, normalized, output_weights, output_bias, precision});
    backend.Run(op::Softmax{op::SoftmaxKind::kLog, y, y});
    backend.Run(op::SparseRowDots{objective, labels, y});
  }

  void Backward() const {
    constexpr WriteMode kAdd = WriteMode::kAccumulate;
    backend.Run(op::Densify{y_deriv, labels});
    backend.Run(op::SoftmaxBackward{op::SoftmaxKind::kLog, y_deriv, y, y_deriv});
    backend.Run(
        op::Gemm{output_gradient, y_deriv, normalized, Transpose::kLeft, 1, kAdd, precision});
    backend.Run(op::Gemm{deriv, y_deriv, output_weights, Transpose::kNeither, 1,
                         WriteMode::kOverwrite, precision});
    backend.Run(op::BatchNormBackward{deriv,
                                      {hidden},
                                      deriv,
                                      moments.Row(0),
                                      moments.Row(1),
                                      moments.Row(2),
                                      moments.Row(3),
                                      mask,
                                      {},
                                      op::FusedRelu{}});
    backend.Run(op::AddColumnSums(bias_gradient, deriv));
    backend.Run(op::Gemm{gradient, deriv, x, Transpose::kLeft, 1, kAdd, precision});
  }

  Trial& trial;
  Backend& backend = trial.backend();
  Precision precision = trial.precision();
  // The first layer is exact in any precision and never 0, so no rounding can flip a ReLU.
  CuSubMatrix x = OddMultiples(trial, kRows, kInputs, 0x1p-4F);
  CuSubMatrix weights = OddMultiples(trial, kHidden, kInputs, 0x1p-4F);
  CuSubMatrix bias = OddMultiples(trial, 1, kHidden, 0x1p-9F);
  CuSubMatrix output_weights = OddMultiples(trial, kClasses, kHidden, 0.0123F);
  CuSubMatrix output_bias = trial.Input(1, kClasses);
  CuSparseView labels = Labels(trial);
  CuSubMatrix moments = trial.Input(4, kHidden);
  CuSubMatrix hidden = trial.Result("an affine layer with ReLU", kRows, kHidden);
  CuSubMatrix mask = trial.Result("a dropout mask", kRows, kHidden);
  CuSubMatrix normalized = trial.Result("batch-norm", kRows, kHidden);
  CuSubMatrix y = trial.Result("the output", kRows, kClasses);
  CuSubMatrix objective = trial.Result("the objective", kRows, 1);
  CuSubMatrix y_deriv = trial.Result("the output's derivative", kRows, kClasses);
  CuSubMatrix deriv = trial.Result("batch-norm's derivative", kRows, kHidden);
  CuSubMatrix output_gradient = trial.Result("the output's gradient", kClasses, kHidden);
  CuSubMatrix bias_gradient = trial.Result("a bias's gradient", 1, kHidden);
  CuSubMatrix gradient = trial.Result("a gradient", kHidden, kInputs);
};

}  // namespace

void TryTrainingStep(Trial& trial) {
  const Classifier net{trial};
  // Its sums are all of one size, so that even a low precision's tolerance is tight for each.
  const CuSubMatrix x = trial.Input(kRows, kRows, 0.5F);
  trial.backend().Run(op::Gemm{.out = trial.Result("a GEMM", kRows, kRows),
                               .left = x,
                               .right = x,
                               .precision = trial.precision()});
  trial.backend().Run(
      op::GemmWithAddend{{.out = trial.Result("a GEMM with an addend", kRows, kRows),
                          .left = x,
                          .right = x,
                          .precision = trial.precision()},
                         x,
                         2});
  const CuSubMatrix sums = trial.Result("a ReLU's statistics", 2, kHidden);
  for (uint64_t minibatch = 0; minibatch < 3; ++minibatch) {
    const CaptureScope capture(trial.backend());
    net.Forward(minibatch);
    if (minibatch != 1) {
      trial.backend().Run(op::ColumnSums{Functor::kIdentity,
                                         sums.Row(0),
                                         {net.hidden},
                                         WriteMode::kAccumulate,
                                         {},
                                         Functor::kReluSlope,
                                         sums.Row(1)});
    }
    net.Backward();
  }
}

void TryBfloat16(Trial& trial) {
  TryTrainingStep(trial);
  const Classifier net{trial};
  Backend& backend = trial.backend();
  const CuSubMatrix hidden(trial.Zeros(kRows, kHidden).buffer(), 0, kRows, kHidden, kHidden,
                           ElementType::kBfloat16);
  const CuTile x{net.x};
  backend.Run(op::TdnnGemm{hidden, {&x, 1}, net.weights, net.bias});
  backend.Run(op::Copy(trial.Result("a layer in bf16", kRows, kHidden), hidden));
  backend.Run(op::TdnnGemmGradient{
      trial.Result("a gradient from bf16", kHidden, kInputs), hidden, {&x, 1}});
}

void TryConvolution(Trial& trial) {
  constexpr int kHeight = 4;
  constexpr int kFilters = 8;
  constexpr int kCols = kHeight * kFilters;
  constexpr std::array kOffsets = {-1, 0, 1};
  const op::ConvolutionShape shape{kFilters, kFilters, 1, kOffsets};
  const CuSubMatrix x = trial.Input(kRows, kCols);
  const CuSubMatrix y_deriv = trial.Input(kRows, kCols);
  const CuSubMatrix weights = trial.Input(kFilters, kFilters * Size(kOffsets));
  Backend& backend = trial.backend();
  const CuSubMatrix bias = trial.Input(1, kFilters);
  const CuSubMatrix y = trial.Result("a convolution", kRows, kCols);
  const CuSubMatrix x_deriv = trial.Result("a convolution's derivative", kRows, kCols);
  // The third time it is a graph, if those are on.
  for (int round = 0; round < 3; ++round) {
    const CaptureScope capture(backend);
    backend.Run(op::Convolve{y, x, weights, bias, shape});
    backend.Run(op::ConvolveBackward{x_deriv, y_deriv, weights, shape, WriteMode::kAccumulate});
  }
}

void TryRandomNumbers(Trial& trial) {
  trial.backend().Run(
      op::RandomUniform{trial.Result("random numbers", kRows, kInputs + 1), DeriveSeed(1, 1)});
}

void TryDropout(Trial& trial) {
  constexpr float kProportion = 0.3F;
  constexpr int kSize = 64;
  Backend& backend = trial.backend();
  const CuSubMatrix ones = trial.Put(Matrix(kSize, kSize, Vector(size_t{kSize} * kSize, 1)));
  const CuSubMatrix y = trial.Zeros(kSize, kSize);
  const CuSubMatrix deriv = trial.Result("dropout's derivative", kSize, kSize);
  const CuSubMatrix memo = trial.Zeros(kSize, kSize);
  backend.Run(op::Dropout{y, ones, memo, kProportion, 1});
  backend.Run(op::DropoutBackward{deriv, ones, memo, kProportion});

  // With ones where the forward pass dropped, both passes must be all ones.
  Matrix dropped = Download(backend, y);
  for (float& value : dropped.values()) value = value == 0 ? 1 : 0;
  const auto count = static_cast<float>(std::ranges::count(dropped.values(), 1));
  const CuSubMatrix filling = trial.Put(dropped);
  const CuSubMatrix filled = trial.Result("dropout", kSize, kSize);
  backend.Run(op::Copy(filled, y));
  for (const CuSubMatrix& pass : {filled, deriv}) backend.Run(op::Add(pass, filling));
  backend.Run(op::Fill(trial.Result("the tenths that dropout drops", 1, 1),
                       std::round(10 * count / (kSize * kSize))));
}

}  // namespace jebena
