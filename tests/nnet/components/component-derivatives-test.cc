// Derivatives that are not the exact ones: clipping, self-repair, ties and floors.
#include <gmock/gmock.h>

#include "nnet/components/lone-component.h"

namespace jebena {
namespace {

TEST(BackpropTruncation, ClipsLongRowsAndZeroesThemOnStaggeredBoundaries) {
  const std::vector<int> times = {-3, 0, 3, 4, 5, -1};
  LoneComponent truncation(
      "BackpropTruncationComponent dim=2 scale=0.5 clipping-threshold=4 zeroing-threshold=2 "
      "zeroing-interval=4 recurrence-interval=2",
      times, 3);
  truncation.Forward({18, 2});
  const auto length = [](int row) { return std::array{1.0, 3.0, 5.0, 10.0}[row % 4]; };
  const auto on_boundary = [&](int row) {
    const int shifted = times[row / 3] - row % 3;
    return FloorDivide(shifted, 4) != FloorDivide(shifted - 2, 4);
  };
  const Matrix deriv(Tabulate(18, 2, [&](int r, int c) { return length(r) * (c + 3) * 0.4; }));
  const DoubleMatrix expected = Tabulate(18, 2, [&](int r, int c) {
    return on_boundary(r) && length(r) > 2 ? 0 : std::min(length(r), 4.0) * (c + 3) * 0.2;
  });
  EXPECT_TRUE(IsNear(truncation.Backward(deriv), expected, 1e-6));
  EXPECT_EQ(truncation.Count(0), 8);
  EXPECT_EQ(truncation.Count(1), 5);
  EXPECT_EQ(truncation.Count(2), 18);
  EXPECT_EQ(truncation.Count(3), 8);
}

TEST(ClipGradient, LimitsElementsOrRows) {
  const auto clipped = [](std::string_view options) {
    LoneComponent clip(fmt::format("ClipGradientComponent dim=2 self-repair-scale=0 {}", options),
                       {0}, 2);
    clip.Forward({2, 2});
    return clip.Backward({2, 2, {6, -8, 1, 2}});
  };
  EXPECT_EQ(clipped("clipping-threshold=5"), Matrix(2, 2, {5, -5, 1, 2}));
  EXPECT_EQ(clipped("clipping-threshold=5 norm-based-clipping=true"), Matrix(2, 2, {3, -4, 1, 2}));
  EXPECT_EQ(clipped("clipping-threshold=0"), Matrix(2, 2));
}

TEST(ClipGradient, PullsItsInputBackInHalfOfTheCalls) {
  LoneComponent clip(
      "ClipGradientComponent dim=2 clipping-threshold=5 norm-based-clipping=true "
      "self-repair-target=1 self-repair-scale=0.5",
      {0}, 2);
  // Half of the rows are clipped, to a mean length of 3. The excess is (-3, 0) and (0, 0).
  const double rescale = 3 / ((std::hypot(3 + 3, -4) + 1) / 2);
  const DoubleMatrix repaired(2, 2, {6 * rescale, -4 * rescale, 0, rescale});
  int repairs = 0;
  for (int seed = 0; seed < 200; ++seed) {
    clip.Forward({2, 2, {-4, 0.5, 1, -0.5}}, seed);
    const Matrix deriv = clip.Backward({2, 2, {6, -8, 0, 1}});
    if (deriv == Matrix(2, 2, {3, -4, 0, 1})) continue;
    ASSERT_TRUE(IsNear(deriv, repaired, 1e-6));
    ++repairs;
  }
  EXPECT_NEAR(repairs, 100, 25);
  EXPECT_EQ(clip.Count(0), 200);
  EXPECT_EQ(clip.Count(1), 400);
  EXPECT_EQ(clip.Count(2), repairs);
  EXPECT_EQ(clip.Count(3), 200);
}

TEST(LstmNonlinearity, RepairsTheCellsWhoseStoredSlopeIsSmall) {
  LoneComponent lstm("LstmNonlinearityComponent cell-dim=2 param-stddev=0 self-repair-scale=0.1",
                     {0, 1, 2}, 1);
  // With a count of 9, only the input gate of the second cell is below its threshold.
  Backend& backend = *SharedBackend("cpu");
  backend.Upload(lstm.Stored(1), Vector{0.51, 0.49, 1, 1, 3, 3, 1, 1, 3, 3});
  backend.Upload(lstm.Stored(3), Vector{9});
  lstm.Forward(Filled(3, 10, 1));
  const double gate = 1 / (1 + std::exp(-1));
  EXPECT_TRUE(IsNear(lstm.Backward({3, 4}),
                     Tabulate(3, 10, [&](int, int c) { return c == 1 ? 0.1 * (1 - 2 * gate) : 0; }),
                     1e-7));

  EXPECT_NEAR(lstm.AddGradient({3, 4})(0, 1), 3 * 0.1 * (1 - 2 * gate), 1e-6);
  const std::array values = {gate, gate, std::tanh(1), gate, std::tanh(gate * (1 + std::tanh(1)))};
  EXPECT_TRUE(IsNear(lstm.Gathered(0),
                     Tabulate(1, 10, [&](int, int c) { return 3 * values[c / 2]; }), 1e-6));
  EXPECT_NEAR(lstm.Gathered(1)(0, 0), 3 * gate * (1 - gate), 1e-6);
  EXPECT_EQ(lstm.Gathered(2), Matrix(1, 5, {1.5, 0, 0, 0, 0}));
  EXPECT_EQ(lstm.Gathered(3)(0, 0), 3);
}

TEST(GruNonlinearities, GatherAndRepairInHalfOfTheUpdates) {
  // The first cell is saturated. All gates, and c_prev, are 1.
  for (const auto& [type, x] : {std::pair("OutputGru", Matrix(1, 6, {1, 1, 2, 0.1, 1, 1})),
                                {"Gru", Matrix(1, 8, {1, 1, 1, 1, 2, 0.1, 1, 1})}}) {
    LoneComponent gru(
        fmt::format("{}NonlinearityComponent cell-dim=2 param-stddev=0 self-repair-scale=0.01",
                    type),
        {0}, 1);
    Matrix gradient;
    for (int seed = 0; seed < 200; ++seed) {
      gru.Forward(x, seed);
      gradient = gru.AddGradient({1, 4});
    }
    const float count = gru.Gathered(3)(0, 0);
    EXPECT_NEAR(count, 100, 25);
    EXPECT_EQ(gru.Gathered(2)(0, 0), count);
    EXPECT_NEAR(gru.Gathered(0)(0, 1), count * std::tanh(0.1), 1e-3);
    EXPECT_NEAR(gru.Gathered(1)(0, 0), count * (1 - std::pow(std::tanh(2), 2)), 1e-3);
    EXPECT_NEAR(gradient.values().front(), count * -0.02 * std::tanh(2), 1e-4);
    EXPECT_EQ(gradient.values().back(), 0);
  }
}

TEST(Maxpooling, GivesTheWholeDerivativeToEachOfATie) {
  LoneComponent pooling(
      "MaxpoolingComponent input-x-dim=1 input-y-dim=4 input-z-dim=1 pool-x-size=1 pool-y-size=3 "
      "pool-z-size=1 pool-x-step=1 pool-y-step=1 pool-z-step=1",
      {0}, 1);
  EXPECT_EQ(pooling.Forward({1, 4, {5, 5, 1, 2}}), Matrix(1, 2, {5, 5}));
  EXPECT_EQ(pooling.Backward({1, 2, {1, 10}}), Matrix(1, 4, {1, 11, 0, 0}));
}

TEST(Pnorm, HasNoDerivativeAtZero) {
  LoneComponent norm("PnormComponent input-dim=4 output-dim=2", {0}, 1);
  EXPECT_EQ(norm.Forward({1, 4, {0, 0, 3, -4}}), Matrix(1, 2, {0, 5}));
  EXPECT_TRUE(IsNear(norm.Backward({1, 2, {1, 10}}), Matrix(1, 4, {0, 0, 6, -8}), 1e-6));
}

TEST(ElementwiseProduct, DoesNotDivideByItsInput) {
  LoneComponent product("ElementwiseProductComponent input-dim=3 output-dim=1", {0}, 1);
  product.Forward({1, 3, {2, 0, 3}});
  EXPECT_EQ(product.Backward({1, 1, {5}}), Matrix(1, 3, {0, 30, 0}));
}

}  // namespace
}  // namespace jebena
