// The components that are written with functors, against their formulas in double.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "nnet/components/lone-component.h"
#include "nnet/components/self-repair.h"
#include "support/networks.h"

namespace jebena {
namespace {

TEST(GaussianSample, AddsPhiloxNoiseAndGivesMinusTheDivergence) {
  constexpr int kDim = 3;
  Random random(1);
  const Matrix x = RandomMatrix(random, 2, 2 * kDim);
  Random stream(7);
  const DoubleMatrix u = Tabulate(2, 2 * kDim, [&](int, int) { return stream.Uniform(); });
  const DoubleMatrix expected = Tabulate(2, kDim + 1, [&](int r, int c) {
    const auto variance = [&](int i) { return std::exp(double{x(r, kDim + i)}); };
    if (c < kDim) {
      return x(r, c) + std::sqrt(-2 * std::log(u(r, c)) * variance(c)) *
                           std::cos(2 * std::numbers::pi * u(r, kDim + c));
    }
    double sum = 0;
    for (int i = 0; i < kDim; ++i) sum += 1 + x(r, kDim + i) - x(r, i) * x(r, i) - variance(i);
    return sum / 2;
  });
  EXPECT_TRUE(
      IsNear(LoneComponent("GaussianSampleComponent dim=3", {0}, 2).Forward(x, 7), expected, 3e-6));
}

TEST(BatchNorm, TakesItsMomentsOverRowsAndBlocks) {
  LoneComponent norm("BatchNormComponent dim=4 block-dim=2 epsilon=4 target-rms=6", {0}, 2);
  // The first column of a block has mean 4 and variance 5, and the second 1 and 0.
  EXPECT_TRUE(IsNear(norm.Forward({2, 4, {1, 1, 3, 1, 5, 1, 7, 1}}),
                     DoubleMatrix(2, 4, {-6, 0, -2, 0, 2, 0, 6, 0}), 1e-6));
}

TEST(OutputGruNonlinearity, MixesItsCandidateWithThePreviousState) {
  LoneComponent gru("OutputGruNonlinearityComponent cell-dim=1 param-mean=0.5 param-stddev=0", {0},
                    1);
  const double h = std::tanh(0.3 + 0.5 * -2);
  EXPECT_TRUE(
      IsNear(gru.Forward({1, 3, {0.25, 0.3F, -2}}), DoubleMatrix(1, 2, {h, 0.75 * h - 0.5}), 3e-6));
}

TEST(StatisticsPooling, GivesLogCountsMeansAndFlooredDeviations) {
  const DeviceNetwork network({*SharedBackend("cpu")}, NetworkFrom(R"(
      input-node name=input dim=5
      component name=pool type=StatisticsPoolingComponent input-dim=5 left-context=0 right-context=1 num-log-count-features=2 output-stddevs=true variance-floor=0.25
      component-node name=pool component=pool input=input
      output-node name=output input=pool)"));
  Computer computer(network);
  const Problem problem{{.inputs = {{"input", Frames({2})}}, .outputs = {{"output", Frames({1})}}},
                        {Matrix(2, 5, {1, 2, 1, 4, 1, 3, 6, 3, 48, 3})}};
  EXPECT_TRUE(IsNear(Forward(computer, problem),
                     DoubleMatrix(1, 6, {std::log(4), std::log(4), 2, 1, 3, 0.5}), 3e-6));
}

TEST(SelfRepair, AveragesOverBlocks) {
  Backend& backend = *SharedBackend("cpu");
  CuMatrix memory(backend);
  CuMatrix push(backend);
  const CuSubMatrix sums = memory.Assign({1, 8, {0, 0, 100, 8, 50, 96, 100, 10}});
  const SelfRepair repair{sums.Cols(0, 6), sums.Cols(6, 1), sums.Cols(7, 1), 3, 0.05F, 0.95F, 2};
  Strand strand(backend);
  repair.Compute(strand, push.Resize(1, 6));
  EXPECT_EQ(Download(backend, push.view()), Matrix(1, 6, {2, 0, -2, 2, 0, -2}));
  EXPECT_EQ(Download(backend, repair.repaired), Matrix(1, 1, {12}));

  backend.Run(op::Fill(repair.count));
  repair.Compute(strand, push.view());
  EXPECT_EQ(Download(backend, push.view()), Matrix(1, 6));
}

}  // namespace
}  // namespace jebena
