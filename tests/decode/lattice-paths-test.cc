#include "decode/lattice-paths.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "decode/minimum-bayes-risk.h"
#include "decode/paths.h"
#include "decode/rescoring/rescore.h"

namespace jebena {
namespace {

// It is connected. A state's number is its time, so that all paths are equally long.
Lattice RandomLattice(Random& random) {
  constexpr int kLast = 6;
  Lattice lattice{0, std::vector<Lattice::State>(kLast + 1)};
  const auto weight = [&](int frames) {
    return Lattice::Weight{2 * random.Uniform(), 2 * random.Uniform(),
                           std::vector(frames, random.Integer(1, 6))};
  };
  for (int from = 0; from < kLast; ++from) {
    for (const int to : {from + 1, random.Integer(from + 1, kLast)}) {
      lattice.states[from].arcs.push_back({random.Integer(0, 3), weight(to - from), to});
    }
    if (random.Chance(0.2)) lattice.states[from].final_weight = weight(kLast - from);
  }
  lattice.states[kLast].final_weight = weight(0);
  return lattice;
}

std::vector<Path> PathsByCost(const Lattice& lattice, const PathScales& scales) {
  std::vector<Path> paths = AllPaths(lattice);
  std::ranges::sort(paths, {}, [&](const Path& path) { return scales.CostOf(path.weight); });
  return paths;
}

TEST(LatticePaths, TheBestAreThoseOfAnEnumeration) {
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Lattice lattice = RandomLattice(random);
    const PathScales scales{random.Uniform(), random.Uniform()};
    const std::vector<Path> expected = PathsByCost(lattice, scales);
    const std::vector<Lattice> found = BestPaths(lattice, 1000, scales);
    ASSERT_EQ(found.size(), expected.size());
    for (size_t i = 0; i < found.size(); ++i) {
      ASSERT_NEAR(scales.CostOf(BestPath(found[i]).weight), scales.CostOf(expected[i].weight),
                  1e-4);
    }
    EXPECT_EQ(BestPath(LinearPath::Of(found.front()).JoinedToWords()).weight.ids,
              expected.front().weight.ids);
  }
}

TEST(LatticePaths, PruningKeepsAllWithinTheBeamAndDropsSome) {
  size_t dropped = 0;
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Lattice lattice = RandomLattice(random);
    const std::vector<Path> all = PathsByCost(lattice, {});
    const std::vector<Path> kept = PathsByCost(Pruned(lattice, 2), {});
    for (size_t i = 0; i < all.size() && all[i].weight.cost() < all[0].weight.cost() + 1.999; ++i) {
      ASSERT_EQ(kept.at(i).weight, all[i].weight);
    }
    dropped += all.size() - kept.size();
  }
  EXPECT_GT(dropped, 0);
}

TEST(Rescoring, KeepsTheBestPathOfEachAcceptedSentenceWithTheModelsCostAdded) {
  // It rejects the word 3. A 1 costs 1, or 3 after another, unless it backs off for 0.5.
  GrammarScorer model(FlatWfst::From(
      {0, {{{{1, 1, 1, 1}, {2, 2, 2, 0}}, 0.25}, {{{1, 1, 3, 1}, {kEpsilon, kEpsilon, 0.5, 0}}}}}));
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Lattice lattice = RandomLattice(random);
    const float scale = seed % 2 == 0 ? 0.5 : -1;
    std::map<std::vector<int>, Lattice::Weight> expected;
    for (Path& path : PathsByCost(lattice, {.graph = 1 / scale})) {
      if (std::ranges::count(path.words, 3) > 0) continue;
      path.weight.graph += scale * 0.25F;
      for (const int word : path.words) path.weight.graph += scale * (word == 1 ? 1.5F : 2);
      expected.try_emplace(path.words, path.weight);
    }
    const std::vector<Path> found = AllPaths(Rescored(lattice, model, scale));
    ASSERT_EQ(found.size(), expected.size());
    for (const Path& path : found) {
      const Lattice::Weight& weight = expected.at(path.words);
      EXPECT_NEAR(path.weight.graph, weight.graph, 1e-2);
      EXPECT_NEAR(path.weight.acoustic, weight.acoustic, 1e-2);
      EXPECT_EQ(path.weight.ids, weight.ids);
    }
  }
}

TEST(MinimumBayesRisk, ChoosesEachWordByItsPosteriorAndNotTheBestPath) {
  const auto arc = [](int word, double probability, int frames, int to) {
    return Lattice::Arc{
        word, {static_cast<float>(-std::log(probability)), 0, std::vector(frames, 1)}, to};
  };
  const Lattice lattice{0,
                        {{{arc(1, 0.4, 2, 1), arc(2, 0.6, 2, 2)}},
                         {{arc(3, 1, 3, 3)}},
                         {{arc(3, 0.5, 3, 3), arc(4, 0.5, 3, 3)}},
                         {{}, Lattice::Weight()}}};
  const MbrResult result = DecodeMbr(lattice, {});
  ASSERT_EQ(result.words.size(), 2);
  EXPECT_EQ(result.words[0].word, 2);
  EXPECT_NEAR(result.words[0].confidence, 0.6, 1e-6);
  EXPECT_NEAR(result.words[1].confidence, 0.7, 1e-6);
  EXPECT_NEAR(result.words[1].time.begin, 2, 1e-6);
  EXPECT_NEAR(result.words[1].time.end, 5, 1e-6);
  EXPECT_NEAR(result.risk, 0.7, 1e-4);
}

}  // namespace
}  // namespace jebena
