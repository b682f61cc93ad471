#include <gmock/gmock.h>

#include <map>
#include <set>

#include "examples/chunker.h"
#include "examples/frame-selection.h"
#include "examples/minibatch-queues.h"
#include "io/storage-checks.h"
#include "matrix/posterior.h"

namespace jebena {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// A column whose values are `offset` + t.
ExampleIo Ramp(std::string name, int first_time, int rows, float offset = 0) {
  Matrix values(rows, 1);
  for (int row = 0; row < rows; ++row)
    values(row, 0) = offset + static_cast<float>(first_time + row);
  return MakeIo(std::move(name), GeneralMatrix(values), first_time);
}

Example RandomExample(Random& random) {
  Example example{{Ramp("input", 0, 6)}};
  example.ios.push_back(
      MakeIo("output", GeneralMatrix(Posterior::FromAlignment(std::array{2, 0}).ToSparse(3))));
  Index index;
  for (Index& next : example.ios[0].indexes) {
    // Steps of 124 take one byte, and those of 125 do not.
    index.t += random.Integer(-1, 1) * random.Integer(123, 126);
    if (random.Chance(0.2)) ++(random.Chance(0.5) ? index.n : index.x);
    next = index;
  }
  return example;
}

TEST(Example, ComesBackWholeOrNotAtAll) {
  Random random(1);
  for (int i = 0; i < 30; ++i) {
    const Example example = RandomExample(random);
    EXPECT_EQ(Loaded<Example>(Stored(example, Encoding::kText)), example);
    EXPECT_EQ(Loaded<Example>(Stored(example, Encoding::kBinary)), example);
    if (i < 3) ExpectEveryTruncationFails(example);
  }
}

TEST(Example, SmallStepsInTimeTakeOneByte) {
  EXPECT_THAT(Stored(Example{{Ramp("input", -1, 3)}}, Encoding::kBinary),
              HasSubstr("<I1V> \4\3\0\0\0\xff\1\1FM "s));
}

using Cut = std::vector<std::pair<int, int>>;  // First frame and size.

std::set<Cut> PossibleCuts(const ChunkOptions& options, int frames) {
  Random random(2);
  std::set<Cut> cuts;
  for (int draw = 0; draw < 200; ++draw) {
    Cut cut;
    for (const FrameChunk& chunk : Chunker(options).Split(frames, random)) {
      cut.emplace_back(chunk.first_frame, chunk.frames);
    }
    cuts.insert(cut);
  }
  return cuts;
}

TEST(Chunker, OverlapGoesToTheEarliestJunctions) {
  EXPECT_THAT(PossibleCuts({.sizes = "8"}, 21), ElementsAre(Cut{{0, 8}, {6, 8}, {13, 8}}));
}

TEST(Chunker, ASpareFrameMayLieInAnyGap) {
  EXPECT_THAT(PossibleCuts({.sizes = "8"}, 17),
              UnorderedElementsAre(Cut{{0, 8}, {8, 8}}, Cut{{0, 8}, {9, 8}}, Cut{{1, 8}, {9, 8}}));
}

TEST(Chunker, AnAlternativeSizeFillsEitherEnd) {
  EXPECT_THAT(
      PossibleCuts({.sizes = "10,3"}, 23),
      UnorderedElementsAre(Cut{{0, 3}, {3, 10}, {13, 10}}, Cut{{0, 10}, {10, 10}, {20, 3}}));
}

TEST(Chunker, OverlapIsGivenOnRequest) {
  EXPECT_THAT(PossibleCuts({.sizes = "8", .overlap = 2}, 32),
              ElementsAre(Cut{{0, 8}, {6, 8}, {12, 8}, {18, 8}, {24, 8}}));
}

TEST(Chunker, EveryCoveredFrameHasWeightOneInAll) {
  Random random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const int step = random.Integer(1, 4);
    const int principal = random.Integer(1, 20);
    const ChunkOptions options{.sizes = fmt::format("{},{}", principal, random.Integer(1, 30)),
                               .overlap = random.Chance(0.5) ? random.Integer(0, principal - 1) : 0,
                               .subsampling = step};
    const int frames = random.Integer(RoundUp(principal, step), 200);
    const std::vector<FrameChunk> chunks = Chunker(options).Split(frames, random);

    std::map<int, double> weights;
    std::set<int> covered;
    for (const FrameChunk& chunk : chunks) {
      ASSERT_GE(chunk.first_frame, 0);
      ASSERT_EQ(chunk.first_frame % step, 0);
      ASSERT_EQ(chunk.frames, Size(chunk.weights) * step);
      ASSERT_LT(chunk.first_frame + chunk.frames, frames + step);
      for (int t = 0; t < chunk.frames; ++t) {
        if (t % step == 0) weights[chunk.first_frame + t] += chunk.weights[t / step];
        if (chunk.first_frame + t < frames) covered.insert(chunk.first_frame + t);
      }
    }
    for (const auto& weight : weights) ASSERT_NEAR(weight.second, 1, 1e-6);
    ASSERT_EQ(CoveredFrames(chunks, frames), Size(covered));
  }
}

TEST(FrameSelector, KeepsOneOutputWithItsContextAndThenShifts) {
  Example example{{Ramp("input", -3, 10), Ramp("ivector", 0, 1), Ramp("output", 0, 4)}};
  FrameSelector selector({.frame = "2", .left_context = 1, .right_context = 2, .shift = 10});
  Random random(4);
  ASSERT_TRUE(selector.Apply(example, random));
  EXPECT_THAT(example.ios, ElementsAre(Ramp("input", 11, 4, -10), Ramp("ivector", 0, 1),
                                       Ramp("output", 12, 1, -10)));
  EXPECT_FALSE(selector.Apply(example, random));
}

TEST(FrameSelector, ARandomFrameIsOneThatExists) {
  FrameSelector selector({.frame = "random"});
  Random random(5);
  std::set<int> times;
  for (int draw = 0; draw < 50; ++draw) {
    Example example{{MakeIo("output", GeneralMatrix(Matrix(3, 1)), 0, 3)}};
    ASSERT_TRUE(selector.Apply(example, random));
    ASSERT_EQ(example.ios[0].indexes.size(), 1);
    times.insert(example.ios[0].indexes[0].t);
  }
  EXPECT_THAT(times, ElementsAre(0, 3, 6));
}

TEST(MinibatchRules, TheNearestRuleAppliesAndTheFirstOnATie) {
  const MinibatchRules rules("10=4:6,32/20=2");
  EXPECT_EQ(rules.Largest(15), 32);
  EXPECT_EQ(rules.Largest(16), 2);
  EXPECT_EQ(rules.LargestUpTo(10, 31), 6);
  EXPECT_EQ(rules.LargestUpTo(10, 5), 5);
  EXPECT_EQ(rules.LargestUpTo(10, 3), 0);
}

TEST(MinibatchRules, NonsenseIsRefused) {
  for (const char* text : {"", "0", "-1", "4:2", "1:2:3", "1,", "2/3", "5=", "0=4", "x"}) {
    EXPECT_THROW(MinibatchRules{text}, Error) << text;
  }
}

TEST(MinibatchQueues, StructuresStayApartAndLeftoversAreCounted) {
  std::vector<std::vector<int>> groups;
  MinibatchQueues<int> queues(MinibatchRules("4,2"), [&](std::span<const int> group) {
    groups.emplace_back(group.begin(), group.end());
  });
  for (int i = 0; i < 14; ++i) queues.Add({i % 2 == 0 ? "even" : "odd", 1}, i);
  EXPECT_EQ(queues.Finish(), 2);
  EXPECT_EQ(groups, (std::vector<std::vector<int>>{{0, 2, 4, 6}, {1, 3, 5, 7}, {8, 10}, {9, 11}}));
}

TEST(Merge, StructureIsNamesIndexesAndWidthsButNotValues) {
  const auto structure = [](const ExampleIo& io) { return ShapeOf({&io, 1}).structure; };
  const std::string plain = structure(Ramp("a", 0, 2));
  EXPECT_EQ(structure(Ramp("a", 0, 2, 7)), plain);
  EXPECT_NE(structure(Ramp("b", 0, 2)), plain);
  EXPECT_NE(structure(Ramp("a", 1, 2)), plain);
  EXPECT_NE(structure(MakeIo("a", GeneralMatrix(Matrix(2, 2)))), plain);
}

TEST(Merge, MergingMinibatchesEqualsMergingTheirExamples) {
  std::vector<Example> examples;
  for (const float offset : {0.0F, 10.0F, 20.0F, 30.0F}) {
    examples.push_back({{Ramp("z", 0, 1, offset), Ramp("a", -1, 2, offset)}});
  }
  const Example all = MergeExamples(examples);
  EXPECT_EQ(all.ios[0].name, "a");
  EXPECT_EQ(all.ios[0].values.ToDense(), Matrix(8, 1, {-1, 0, 9, 10, 19, 20, 29, 30}));
  EXPECT_EQ(all.ios[0].indexes[6], (Index{.n = 3, .t = -1}));
  const std::span<const Example> view = examples;
  EXPECT_EQ(MergeExamples(std::array{MergeExamples(view.first(2)), MergeExamples(view.last(2))}),
            all);
}

}  // namespace
}  // namespace jebena
