#include "train/loader/sampler.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/scratch-folder.h"
#include "train/fit/schedule.h"

namespace jebena {
namespace {

using Place = std::pair<int, int>;  // An utterance, and a frame.

std::vector<Place> PlacesOf(const std::vector<Draw>& draws) {
  std::vector<Place> places;
  places.reserve(draws.size());
  for (const Draw& draw : draws) places.emplace_back(draw.utterance, draw.chunk.first_frame);
  return places;
}

struct Corpus {
  Corpus(const std::vector<int>& lengths, const std::string& chunk_sizes)
      : index(folder.Write("index", Lines(lengths))),
        inputs(MakeInputs({.chunk_sizes = chunk_sizes}, 1)) {}

  static std::string Lines(const std::vector<int>& lengths) {
    std::string lines;
    for (const int length : lengths)
      lines += IndexEntry{"key", {length, 1}, "targets", "input"}.Line();
    return lines;
  }

  ScratchFolder folder;
  DataIndex index;
  std::unique_ptr<Inputs> inputs;
};

std::vector<int> RandomLengths(Random& random, int count, int most) {
  std::vector<int> lengths(count);
  for (int& length : lengths) length = random.Integer(1, most);
  return lengths;
}

TEST(Sampler, EveryEpochHasEveryFrameOnceInAnOrderOfItsOwn) {
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    // There are enough examples for several pools.
    std::vector<int> lengths = RandomLengths(random, random.Integer(50, 400), 120);
    for (int& length : lengths) length *= 4;
    const Corpus corpus(lengths, trial % 2 == 0 ? "4" : "-1");
    const int size = random.Integer(1, 9);
    Sampler sampler(corpus.index, *corpus.inputs,
                    {2, random.Integer(1, size), size, random.Word()});
    std::map<Place, int> uses;
    std::vector<Place> order;
    for (int64_t step = 0; step < sampler.steps(); ++step) {
      const std::vector<Draw> draws = sampler.At(step);
      ASSERT_THAT(Size(draws),
                  testing::AllOf(testing::Ge(1), testing::Le(sampler.MinibatchSize(step))));
      for (const Draw& draw : draws) {
        order.emplace_back(draw.utterance, draw.chunk.first_frame);
        for (int t = 0; t < draw.chunk.frames; ++t)
          ++uses[{draw.utterance, draw.chunk.first_frame + t}];
      }
    }
    EXPECT_EQ(Size(uses), sampler.frames_per_pass());
    for (const auto& [place, count] : uses) ASSERT_EQ(count, 2);
    const auto middle = order.begin() + Size(order) / 2;
    EXPECT_EQ(Size(std::set(order.begin(), middle)), Size(order) / 2);
    EXPECT_FALSE(std::equal(order.begin(), middle, middle));
    EXPECT_EQ(sampler.MinibatchSize(sampler.steps() - 1), size);
  }
}

TEST(Sampler, AStepNeedsNoneBeforeIt) {
  Random random(2);
  const Corpus corpus(RandomLengths(random, 900, 200), "8,5");
  const SamplerOptions options{3, 4, 16, 7};
  Sampler in_order(corpus.index, *corpus.inputs, options);
  for (int64_t step = 0; step < in_order.steps(); ++step) {
    const std::vector<Place> expected = PlacesOf(in_order.At(step));
    if (step > 0) {
      ASSERT_GE(in_order.Progress(step), in_order.Progress(step - 1));
    }
    if (!random.Chance(0.005)) continue;
    ASSERT_EQ(PlacesOf(Sampler(corpus.index, *corpus.inputs, options).At(step)), expected);
  }
  EXPECT_EQ(in_order.Progress(0), 0);
  EXPECT_EQ(in_order.Progress(in_order.steps() - 1), 1);
  EXPECT_NE(PlacesOf(Sampler(corpus.index, *corpus.inputs, {3, 4, 16, 8}).At(0)),
            PlacesOf(in_order.At(0)));
}

TEST(Sampler, LittleIsPaddingAndTheShardsMakeUpTheMinibatch) {
  Random random(3);
  const Corpus corpus(RandomLengths(random, 4096, 1000), "-1");
  Sampler sampler(corpus.index, *corpus.inputs, {1, 32, 32, 0});
  int64_t padded = 0;
  for (int64_t step = 0; step < sampler.steps(); ++step) {
    const std::vector<Draw> draws = sampler.At(step);
    std::vector<Place> joined;
    for (int rank = 0; rank < 3; ++rank) {
      const std::vector<Draw> shard = ShardOf(draws, rank, 3);
      padded += int64_t{shard.front().chunk.frames} * Size(shard);
      for (const Place& place : PlacesOf(shard)) joined.push_back(place);
    }
    ASSERT_THAT(joined, testing::UnorderedElementsAreArray(PlacesOf(draws)));
  }
  EXPECT_LT(padded, sampler.frames_per_pass() * 104 / 100);
}

TEST(TrainingSchedule, TheRateRisesInTheWarmUpAndThenFallsAlongALineOrACosine) {
  const TrainingSchedule linear({0.9, 0.1, "linear", 0.2});
  const TrainingSchedule cosine({0.9, 0.1, "cosine", 0.2});
  for (const auto& [progress, rate] : {std::pair{0.05, 0.225}, {0.2, 0.9}, {0.6, 0.5}, {1, 0.1}}) {
    EXPECT_NEAR(linear.LearningRate(progress), rate, 1e-6);
    EXPECT_NEAR(cosine.LearningRate(progress), rate, 1e-6);
  }
  EXPECT_NEAR(linear.LearningRate(0.4), 0.7, 1e-6);
  EXPECT_NEAR(cosine.LearningRate(0.4), 0.5 + 0.4 * std::sqrt(0.5), 1e-6);
  EXPECT_THROW(TrainingSchedule({.decay = "steps"}), Error);
  EXPECT_THROW(TrainingSchedule({.warmup = 1}), Error);
}

TEST(TrainingSchedule, TheRateFallsGeometricallyAndDropoutFollowsItsLine) {
  const TrainingSchedule schedule({0.1, 0.001, "geometric", 0, "0,0@0.2,0.4,0.1"});
  EXPECT_FLOAT_EQ(schedule.LearningRate(0.5), 0.01F);
  EXPECT_FLOAT_EQ(schedule.LearningRate(1), 0.001F);
  for (const auto& [progress, proportion] :
       {std::pair{0.0, 0.0}, {0.1, 0}, {0.35, 0.2}, {0.75, 0.25}, {1, 0.1}}) {
    EXPECT_NEAR(schedule.Dropout(progress).value_or(-1), proportion, 1e-6);
  }
  EXPECT_EQ(schedule.MaxChangeScale(0.5), 1);
  EXPECT_FLOAT_EQ(TrainingSchedule({0.1, 0.001, "geometric", 0, "", 0.05}).MaxChangeScale(0.5),
                  0.2F);
  EXPECT_EQ(TrainingSchedule({}).Dropout(0.5), std::nullopt);
  for (const char* text : {"0,2,0", "0@0,1", "0,0.1@0.6,0.2@0.5,0", "0,,0", "nan"}) {
    EXPECT_THROW(TrainingSchedule({.dropout = text}), Error) << text;
  }
}

}  // namespace
}  // namespace jebena
