#include <cmath>

#include "chain/examples/initial-probabilities.h"
#include "chain/prepare/make-denominator.h"
#include "chain/prepare/make-supervision.h"
#include "chain/prepare/normalizer.h"
#include "chain/prepare/paths.h"
#include "chain/prepare/phone-lm.h"
#include "chain/prepare/timed-graph.h"
#include "chain/prepare/unconstrained.h"
#include "fst/wfst-codec.h"
#include "hmm/flat-start.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

// Three phones with the chain topology, and pdfs for each left neighbour.
struct Biphones {
  // The labels of a path with these phones and lengths.
  [[nodiscard]] Labels Say(const Labels& phones, const std::vector<int>& lengths) const {
    Labels labels;
    for (int i = 0; i < Size(phones); ++i) {
      const std::vector<int> window = {i == 0 ? 0 : phones[i - 1], phones[i]};
      for (int frame = 0; frame < lengths[i]; ++frame) {
        labels.push_back(tree.Pdf(window, frame == 0 ? 0 : 1).value_or(-1) + 1);
      }
    }
    return labels;
  }

  Topology topology{{{{0, 1, {{0, 0.5}, {1, 0.5}}}, {}}}, {{1, 0}, {2, 0}, {3, 0}}};
  Tree tree = BiphoneTree(topology, {{1}, {2}, {3}}, {});
  TransitionModel model = TransitionModel::FromTree(tree, topology);
};

// All ways to give three phones a frame or more each.
std::vector<std::vector<int>> ThreeLengths(int frames) {
  std::vector<std::vector<int>> ways;
  for (int a = 1; a < frames; ++a) {
    for (int b = 1; a + b < frames; ++b) ways.push_back({a, b, frames - a - b});
  }
  return ways;
}

// Each state is final, and has three arcs with the labels 1 to 3, often the same.
Wfst RandomLoops(Random& random) {
  constexpr int kStates = 4;
  Wfst graph{.start = 2};
  for (int from = 0; from < kStates; ++from) {
    Wfst::State& state = graph.states.emplace_back(Wfst::State{.final_cost = random.Uniform()});
    for (int step = 0; step < 3; ++step) {
      const int label = random.Integer(1, 3);
      state.arcs.push_back({label, label, random.Uniform(), (from + step) % kStates});
    }
  }
  return graph;
}

Wfst PhoneLm(const std::vector<Labels>& sentences, const PhoneLmOptions& options) {
  PhoneLmEstimator estimator(options);
  for (const Labels& sentence : sentences) estimator.Count(sentence);
  return estimator.Estimate();
}

std::vector<Labels> RandomSentences(Random& random) {
  std::vector<Labels> sentences(60, Labels(5));
  for (Labels& sentence : sentences) {
    for (int& phone : sentence) phone = random.Integer(1, 3);
  }
  return sentences;
}

TEST(PhoneLm, UnprunedProbabilitiesAreRelativeCounts) {
  const Wfst lm = PhoneLm({{1, 2}, {1, 2}, {1, 3}, {2, 2}}, {.order = 2});
  // After a 2 come three ends and one more 2.
  ExpectSamePaths(PathsOf(lm, 2), {{{1, 2}, -std::log(3.0F / 4 * 2 / 3 * 3 / 4)},
                                   {{1, 3}, -std::log(3.0F / 4 * 1 / 3)},
                                   {{2, 2}, -std::log(1.0F / 4 * 1 / 4 * 3 / 4)}});
}

TEST(PhoneLm, PruningKeepsEverySentenceAndAllTheMass) {
  Random random(1);
  const std::vector<Labels> sentences = RandomSentences(random);
  for (const int extra : {1, 4, 12}) {
    const Wfst lm = PhoneLm(sentences, {.order = 5, .unpruned_order = 2, .extra_states = extra});
    EXPECT_EQ(Size(lm.states), 4 + extra);
    const Paths paths = PathsOf(lm, 5);
    for (const Labels& sentence : sentences) EXPECT_EQ(paths.count(sentence), 1);
    for (const Wfst::State& state : lm.states) {
      float mass = std::exp(-state.final_cost);
      for (const Wfst::Arc& arc : state.arcs) mass += std::exp(-arc.cost);
      EXPECT_NEAR(mass, 1, 1e-5);
    }
  }
}

TEST(PhoneLm, TheHistoryThatPredictsMostIsKept) {
  // Only what precedes the 5 says what follows it.
  const std::vector<Labels> sentences = {{1, 5, 2, 6}, {3, 5, 4, 6}, {1, 5, 2, 6}, {3, 5, 4, 6}};
  const Wfst lm = PhoneLm(sentences, {.order = 3, .unpruned_order = 2, .extra_states = 1});
  ExpectSamePaths(PathsOf(lm, 4), {{sentences[0], std::log(2.0F)}, {sentences[1], std::log(2.0F)}});
}

TEST(Denominator, HasTheProbabilitiesOfTheLmAndTheHmms) {
  constexpr int kFrames = 4;
  Random random(2);
  const Biphones hmms;
  const Wfst lm = PhoneLm(RandomSentences(random), {.order = 3});
  const Paths found = PathsOf(MakeDenominator(lm, hmms.tree, hmms.model), kFrames);
  for (const auto& [phones, cost] : PathsOf(lm, 3)) {
    for (const std::vector<int>& lengths : ThreeLengths(kFrames)) {
      const Labels labels = hmms.Say(phones, lengths);
      ASSERT_EQ(found.count(labels), 1);
      // Each of six passes rounds each cost by up to 0.005.
      EXPECT_NEAR(found.find(labels)->second, cost + kFrames * std::log(2), 0.05);
    }
  }
}

TEST(Denominator, InitialProbabilitiesAreTheMeanOfAWalk) {
  // The walk is in state 1 at first, and then in 0 and 2 as 3 to 1.
  const Wfst graph{
      1, {{{{1, 1, 5, 0}}}, {{{1, 1, 0, 0}, {1, 1, std::log(3.0F), 2}}, 0}, {{{1, 1, 2, 2}}}}};
  EXPECT_THAT(InitialProbabilities(graph),
              testing::Pointwise(testing::FloatNear(1e-6), {0.99 * 0.75, 0.01, 0.99 * 0.25}));
  EXPECT_THROW(InitialProbabilities({0, {{{{1, 1, 0, 1}}}, {{}, 0}}}), Error);
}

TEST(Denominator, ItsNormalizationStartsAndEndsAnywhere) {
  Random random(3);
  const Wfst denominator = RandomLoops(random);
  const std::vector<float> initial = InitialProbabilities(denominator);
  Wfst free = denominator;
  for (Wfst::State& state : free.states) state.final_cost = 0;
  Paths expected;
  for (free.start = 0; free.start < Size(initial); ++free.start) {
    for (const auto& [labels, cost] : PathsOf(free, 3)) {
      expected.emplace(labels, cost - std::log(initial[free.start]));
    }
  }
  ExpectSamePaths(Best(PathsOf(MakeNormalization(denominator), 3)), Best(expected));
}

TEST(Supervision, HasEveryWayToSayThePhonesWithinTheTolerances) {
  const Biphones hmms;
  const Labels phones = {2, 1, 3};
  const std::vector<int> starts = {0, 7, 12, 20};
  const std::vector<std::pair<int, int>> alignment = {{2, 7}, {1, 5}, {3, 8}};
  for (const auto& [left, right] : std::map<int, int>{{0, 2}, {2, 0}, {4, 7}, {30, 30}}) {
    Paths expected;
    for (const std::vector<int>& lengths : ThreeLengths(7)) {
      bool fits = true;
      for (int i = 0, frame = 0; i < 3; frame += lengths[i++]) {
        fits = fits && 3 * frame >= starts[i] - left &&
               3 * (frame + lengths[i] - 1) < starts[i + 1] + right;
      }
      if (fits) expected.emplace(hmms.Say(phones, lengths), 0);
    }
    const Supervision found = MakeSupervision(ProtoSupervision::FromAlignment(alignment), hmms.tree,
                                              hmms.model, {left, right, 3});
    EXPECT_EQ(StateTimes(found.graphs[0]).back(), 7);
    ExpectSamePaths(PathsOf(found.graphs[0], 7), expected);
  }
}

TEST(Supervision, ALatticeKeepsHowMuchWorseEachPathIs) {
  const Biphones hmms;
  const Lattice lattice{0,
                        {{{{1, {5, 9, {1}}, 1}, {2, {8, 0, {1}}, 1}}},
                         {{{3, {1, 0, {1, 1}}, 2}}},
                         {{}, Lattice::Weight{.graph = 2}}}};
  const Supervision found =
      MakeSupervision(ProtoSupervision::FromLattice(lattice, 0.5), hmms.tree, hmms.model, {0, 0});
  ExpectSamePaths(PathsOf(found.graphs[0], 3),
                  {{hmms.Say({1, 3}, {1, 2}), 0}, {hmms.Say({2, 3}, {1, 2}), 1.5}});
}

TEST(Supervision, AnUnconstrainedChunkForgetsItsTimes) {
  const Biphones hmms;
  const std::vector<std::pair<int, int>> alignment = {{2, 3}, {1, 2}, {3, 3}};
  Supervision chunk =
      MakeSupervision(ProtoSupervision::FromAlignment(alignment), hmms.tree, hmms.model,
                      {.left_tolerance = 0, .right_tolerance = 0, .convert_to_pdfs = false});
  chunk.graphs[0] = CutFrames(chunk.graphs[0], StateTimes(chunk.graphs[0]), 1, 7);
  Random random(1);
  const Supervision found = Unconstrained(chunk, hmms.model, random);
  // The first phone began before the chunk.
  const auto say = [&](std::vector<int> lengths) {
    ++lengths[0];
    const Labels labels = hmms.Say({2, 1, 3}, lengths);
    return Labels(labels.begin() + 1, labels.end());
  };
  Paths expected;
  for (const std::vector<int>& lengths : ThreeLengths(6)) expected.emplace(say(lengths), 0);
  ExpectSamePaths(PathsOf(found.graphs[0], 6), expected);
  Labels alignment_labels = found.alignment_pdfs;
  for (int& pdf : alignment_labels) ++pdf;
  EXPECT_EQ(alignment_labels, say({2, 2, 2}));
}

TEST(TimedGraph, ACutHasEachPieceOfAPathOnce) {
  constexpr int kFrames = 5;
  Random random(4);
  Wfst graph = RandomTimedGraph(kFrames, random);
  for (Wfst::State& state : graph.states) {
    for (Wfst::Arc& arc : state.arcs) arc.cost = 0;
  }
  for (int first = 0; first < kFrames; ++first) {
    for (int end = first + 1; end <= kFrames; ++end) {
      Paths pieces;
      for (const auto& [labels, cost] : PathsOf(graph, kFrames)) {
        pieces.emplace(Labels(labels.begin() + first, labels.begin() + end), 0);
      }
      const Wfst cut = DeterminizeAndMinimize(CutFrames(graph, StateTimes(graph), first, end));
      ExpectSamePaths(PathsOf(cut, end - first), Best(pieces));
    }
  }
}

TEST(TimedGraph, StatesWithOneFutureAreOneWhereverTheCostsWere) {
  const Wfst graph{0,
                   {{{{1, 1, 0, 1}, {2, 2, 1, 2}}},
                    {{{1, 1, 2, 3}, {2, 2, 3, 3}}},
                    {{{2, 2, 1, 4}, {1, 1, 0, 4}}},
                    {{}, 0},
                    {{}, 5}}};
  const Wfst smallest{0, {{{{1, 1, 2, 1}, {2, 2, 6, 1}}}, {{{1, 1, 0, 2}, {2, 2, 1, 2}}}, {{}, 0}}};
  EXPECT_EQ(DeterminizeAndMinimize(graph), smallest);
}

TEST(SupervisionNormalizer, KeepsTheBestOfEachSequenceOrEndToEndEveryPath) {
  constexpr int kFrames = 4;
  constexpr float kScale = 0.5;
  Random random(5);
  const ScratchFolder folder;
  for (int trial = 0; trial < 10; ++trial) {
    const Wfst normalization = RandomLoops(random);
    WriteObject(folder.Path("graph"), normalization, Encoding::kBinary);
    const Paths allowed = PathsOf(normalization, kFrames);
    // One for several graphs, since it remembers.
    SupervisionNormalizer normalizer(folder.Path("graph"), kScale);
    for (const bool end_to_end : {false, true, false, false}) {
      Supervision supervision{.frames = kFrames, .labels = 3, .end_to_end = end_to_end};
      supervision.graphs = {RandomTimedGraph(kFrames, random)};
      Paths both;
      for (const auto& [labels, cost] : PathsOf(supervision.graphs[0], kFrames)) {
        for (auto [path, end] = allowed.equal_range(labels); path != end; ++path) {
          both.emplace(labels, cost + kScale * path->second);
        }
      }
      if (both.empty()) {
        EXPECT_THROW(normalizer.Apply(supervision), ItemError);
        continue;
      }
      normalizer.Apply(supervision);
      ExpectSamePaths(PathsOf(supervision.graphs[0], kFrames), end_to_end ? both : Best(both));
      EXPECT_EQ(StateTimes(supervision.graphs[0]).back(), kFrames);
    }
  }
}

}  // namespace
}  // namespace jebena
