// What reads a frame's neighbours: deltas, splicing and voice activity detection.
#include <gmock/gmock.h>

#include "feat/test-signals.h"
#include "feat/transform/deltas.h"
#include "feat/transform/splice.h"
#include "feat/transform/vad.h"

namespace jebena {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

TEST(Deltas, OfAParabolaAreItsDerivatives) {
  Matrix parabola(21, 1);
  for (int t = 0; t < 21; ++t) parabola(t, 0) = static_cast<float>(t * t);
  for (const int window : {1, 2, 3}) {
    const Matrix deltas = Deltas({.order = 3, .window = window}).Append(parabola);
    EXPECT_THAT(Values(deltas.Block(10, 1, 0, 4)),
                Pointwise(FloatNear(1e-5), Vector{100, 20, 2, 0}));
  }
}

TEST(Deltas, OfEveryOrderRepeatTheOriginalEdges) {
  // The kernels are (-1 0 1) / 2 and (1 0 -2 0 1) / 4.
  EXPECT_EQ(Deltas({.order = 2, .window = 1}).Append(Matrix(3, 1, {0, 4, 12})),
            Matrix(3, 3, {0, 2, 3, 4, 6, 1, 12, 4, -3}));
}

TEST(Splice, RepeatsTheEdges) {
  EXPECT_EQ(SpliceFrames(Matrix(2, 2, {1, 2, 3, 4}), {.left_context = 2, .right_context = 1}),
            Matrix(2, 8, {1, 2, 1, 2, 1, 2, 3, 4, 1, 2, 1, 2, 3, 4, 3, 4}));
}

TEST(Splice, MayLeaveOutTheFrameItself) {
  EXPECT_EQ(SpliceFrames(Matrix(3, 1, {1, 2, 3}), {.left_context = -1, .right_context = 2}),
            Matrix(3, 2, {2, 3, 3, 3, 3, 3}));
}

TEST(Vad, AFrameMustExceedTheThreshold) {
  // The threshold is 5 + 0.5 * 10.
  EXPECT_THAT(DetectVoice(Matrix(3, 1, {9, 10, 11}), {}), ElementsAre(0, 0, 1));
}

TEST(Vad, ThreeOfFiveFramesMakeSixTenths) {
  EXPECT_THAT(DetectVoice(Matrix(7, 1, {9, 9, 0, 9, 0, 0, 0}),
                          {.energy_mean_scale = 0, .frames_context = 2}),
              ElementsAre(1, 1, 1, 0, 0, 0, 0));
}

TEST(Vad, SelectsTheFramesThatAreNotZero) {
  const Matrix features(3, 2, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(SelectVoicedFrames(features, Vector{1, 0, 0.5}), Matrix(2, 2, {1, 2, 5, 6}));
  EXPECT_THROW(SelectVoicedFrames(features, Vector{0, 0, 0}), ItemError);
  EXPECT_THROW(SelectVoicedFrames(features, Vector{1, 1}), ItemError);
}

}  // namespace
}  // namespace jebena
