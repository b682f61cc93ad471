#include "feat/transform/cmvn.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "feat/test-signals.h"
#include "feat/transform/sliding-cmvn.h"

namespace jebena {
namespace {

using testing::FloatNear;
using testing::Pointwise;

struct Moments {
  double mean = 0;
  double deviation = 0;
};

// In two passes, over frames [begin, end).
Moments ColumnMoments(const Matrix& features, int column, int begin, int end) {
  Moments moments;
  for (int t = begin; t < end; ++t) moments.mean += features(t, column);
  moments.mean /= end - begin;
  double squares = 0;
  for (int t = begin; t < end; ++t) squares += std::pow(features(t, column) - moments.mean, 2);
  moments.deviation = std::sqrt(squares / (end - begin));
  return moments;
}

DoubleMatrix StatsOf(const Matrix& features) {
  DoubleMatrix stats;
  AccumulateCmvn(features, stats);
  return stats;
}

TEST(Cmvn, StatisticsAreWeightedSums) {
  DoubleMatrix stats = StatsOf(Matrix(1, 2, {1, 2}));
  AccumulateCmvn(Matrix(2, 2, {3, 4, 6, 8}), Vector{2, 0.5}, stats);
  EXPECT_EQ(stats, DoubleMatrix(2, 3, {10, 14, 3.5, 37, 68, 0}));
}

TEST(Cmvn, BadWeightsAddNothing) {
  const Matrix features = RandomFeatures(2, 3);
  DoubleMatrix stats = StatsOf(features);
  EXPECT_THROW(AccumulateCmvn(features, Vector{1}, stats), ItemError);
  EXPECT_THROW(AccumulateCmvn(features, Vector{1, NAN}, stats), ItemError);
  EXPECT_EQ(stats, StatsOf(features));
}

TEST(Cmvn, GivesZeroMeanAndUnitVarianceExceptInSkippedColumns) {
  const Matrix original = RandomFeatures(50, 3);
  Matrix features = original;
  ApplyCmvn(StatsOf(original), {.norm_vars = true, .skip_dims = {1}}, features);
  for (const int column : {0, 2}) {
    EXPECT_NEAR(ColumnMoments(features, column, 0, 50).mean, 0, 1e-6);
    EXPECT_NEAR(ColumnMoments(features, column, 0, 50).deviation, 1, 1e-6);
  }
  EXPECT_EQ(features.Block(0, 50, 1, 1), original.Block(0, 50, 1, 1));
}

TEST(Cmvn, ReverseUndoesIt) {
  const Matrix original = RandomFeatures(20, 3);
  for (const bool norm_vars : {false, true}) {
    Matrix features = original;
    ApplyCmvn(StatsOf(original), {.norm_vars = norm_vars}, features);
    ApplyCmvn(StatsOf(original), {.norm_vars = norm_vars, .reverse = true}, features);
    EXPECT_THAT(Values(features), Pointwise(FloatNear(1e-5), Values(original)));
  }
}

TEST(Cmvn, AConstantColumnBecomesZero) {
  Matrix features(3, 1, {-15.9F, -15.9F, -15.9F});
  ApplyCmvn(StatsOf(features), {.norm_vars = true}, features);
  EXPECT_EQ(features, Matrix(3, 1));
}

// Measures each frame's window afresh.
Matrix NaiveSliding(const Matrix& features, const SlidingCmvnOptions& options) {
  const int frames = features.rows();
  Matrix result(frames, features.cols());
  for (int t = 0; t < frames; ++t) {
    int begin = std::max(0, t - options.window);
    int end = std::max(t + 1, options.min_window);
    if (options.center) {
      begin = std::max(0, std::min(t - options.window / 2, frames - options.window));
      end = std::min(frames, begin + options.window);
    } else if (end > frames) {
      begin = std::max(0, begin - (end - frames));
      end = frames;
    }
    for (int d = 0; d < features.cols() && end - begin > 1; ++d) {
      const Moments moments = ColumnMoments(features, d, begin, end);
      result(t, d) = (features(t, d) - moments.mean) / (options.norm_vars ? moments.deviation : 1);
    }
  }
  return result;
}

TEST(SlidingCmvn, EqualsMeasuringEachWindowAfresh) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Matrix features = RandomFeatures(random.Integer(1, 30), 2);
    const SlidingCmvnOptions options = {.window = random.Integer(1, 35),
                                        .min_window = random.Integer(0, 35),
                                        .center = random.Chance(0.5),
                                        .norm_vars = random.Chance(0.5)};
    ASSERT_THAT(Values(ApplySlidingCmvn(features, options)),
                Pointwise(FloatNear(1e-5), Values(NaiveSliding(features, options))))
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace jebena
