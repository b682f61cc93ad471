#include <gmock/gmock.h>

#include <map>

#include "base/random.h"
#include "decode/determinize.h"
#include "decode/paths.h"
#include "decode/search/decoder.h"
#include "matrix/matrix.h"

namespace jebena {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int kPdfs = 6;  // The pdf of an id is one less.
constexpr float kRounding = 0.01;

using BestPaths = std::map<std::vector<int>, Lattice::Weight>;

Wfst RandomGraph(Random& random, double word_chance) {
  Wfst graph{0, std::vector<Wfst::State>(random.Integer(2, 5))};
  const int last = Size(graph.states) - 1;
  const auto word = [&] { return random.Chance(word_chance) ? random.Integer(1, 2) : kEpsilon; };
  for (int from = 0; from <= last; ++from) {
    Wfst::State& state = graph.states[from];
    if (random.Chance(0.6)) state.final_cost = random.Uniform();
    for (int i = 0; i < 2; ++i) {
      state.arcs.push_back(
          {random.Integer(1, kPdfs), word(), random.Gaussian(), random.Integer(0, last)});
    }
    // Downward, so that they have no cycle and the states' numbers are not their order.
    if (from > 0 && random.Chance(0.5)) {
      state.arcs.push_back({kEpsilon, word(), random.Gaussian(), random.Integer(0, from - 1)});
    }
  }
  return graph;
}

Matrix RandomScores(Random& random, int frames, float spread) {
  Matrix scores(frames, kPdfs);
  for (float& score : scores.values()) score = spread * random.Gaussian();
  return scores;
}

// The graph once for each time, with nothing pruned.
Lattice Unrolled(const Wfst& graph, const Matrix& scores) {
  const int count = Size(graph.states);
  Lattice lattice{graph.start};
  for (int time = 0; time <= scores.rows(); ++time) {
    for (const Wfst::State& state : graph.states) {
      Lattice::State& copy = lattice.states.emplace_back();
      if (time == scores.rows() && state.is_final()) copy.final_weight = {state.final_cost};
      for (const Wfst::Arc& arc : state.arcs) {
        if (arc.input == kEpsilon) {
          copy.arcs.push_back({arc.output, {arc.cost}, time * count + arc.to});
        } else if (time < scores.rows()) {
          copy.arcs.push_back({arc.output,
                               {arc.cost, -scores(time, arc.input - 1), {arc.input}},
                               (time + 1) * count + arc.to});
        }
      }
    }
  }
  return lattice;
}

BestPaths BestOfEachSentence(const Lattice& lattice) {
  BestPaths best;
  for (const Path& path : AllPaths(lattice)) {
    Lattice::Weight& known = best.try_emplace(path.words, path.weight).first->second;
    if (path.weight.cost() < known.cost()) known = path.weight;
  }
  return best;
}

std::optional<RawLattice> Search(const Wfst& graph, const Matrix& scores,
                                 const SearchOptions& options) {
  const SearchGraph prepared(FlatWfst::From(graph), ThreePhones());
  int row = 0;
  return Decoder(prepared, options).Decode({scores.rows(), kPdfs, [&] {
                                              return scores.Row(row++);
                                            }});
}

// The arcs that lie on a path within `beam` of the best.
int CountArcsWithin(const Lattice& lattice, float beam) {
  std::vector<int> order = TopologicalOrder(lattice);
  DoubleVector before(lattice.states.size(), kInfiniteCost);
  DoubleVector after = before;
  before[lattice.start] = 0;
  for (const int from : order) {
    for (const Lattice::Arc& arc : lattice.states[from].arcs) {
      before[arc.to] = std::min(before[arc.to], before[from] + arc.weight.cost());
    }
  }
  std::reverse(order.begin(), order.end());
  for (const int from : order) {
    const Lattice::State& state = lattice.states[from];
    if (state.is_final()) after[from] = state.final_weight->cost();
    for (const Lattice::Arc& arc : state.arcs) {
      after[from] = std::min(after[from], arc.weight.cost() + after[arc.to]);
    }
  }
  int count = 0;
  for (const int from : order) {
    for (const Lattice::Arc& arc : lattice.states[from].arcs) {
      if (before[from] + arc.weight.cost() + after[arc.to] <= after[lattice.start] + beam) ++count;
    }
  }
  return count;
}

TEST(Search, TheLatticeHasTheBestPathOfEachSentenceWithinItsBeam) {
  int compared = 0;
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Wfst graph = RandomGraph(random, 0.4);
    const Matrix scores = RandomScores(random, random.Integer(1, 6), 1);
    const float beam = seed % 2 == 0 ? kInfiniteCost : 5 * random.Uniform();
    const BestPaths expected = BestOfEachSentence(Unrolled(graph, scores));
    const auto raw = Search(graph, scores, {.beam = 1000, .lattice_beam = beam});
    ASSERT_EQ(raw.has_value(), !expected.empty());
    if (!raw) continue;

    const Lattice lattice = Determinize(*raw, beam, {}).lattice;
    const BestPaths found = BestOfEachSentence(lattice);
    ASSERT_EQ(found.size(), AllPaths(lattice).size());
    float least = kInfiniteCost;
    for (const auto& [words, weight] : expected) least = std::min(least, weight.cost());
    ASSERT_NEAR(BestPath(raw->BestPath().ToLattice()).weight.cost(), least, kRounding);
    for (const auto& [words, weight] : found) {
      ASSERT_GT(weight.cost(), expected.at(words).cost() - kRounding);
      ASSERT_EQ(Size(weight.ids), scores.rows());
    }
    for (const auto& [words, weight] : expected) {
      if (weight.cost() > least + beam - kRounding) continue;
      ASSERT_TRUE(found.contains(words));
      ASSERT_NEAR(found.at(words).graph, weight.graph, kRounding);
      ASSERT_NEAR(found.at(words).acoustic, weight.acoustic, kRounding);
      ASSERT_EQ(found.at(words).ids, weight.ids);
      ++compared;
    }
  }
  EXPECT_GT(compared, 1000);
}

// A key has the words, and then the phones as negative numbers.
BestPaths BestOfEachPronunciation(const Lattice& lattice) {
  BestPaths best;
  for (const Path& path : AllPaths(lattice)) {
    std::vector<int> labels = path.words;
    for (const int id : path.weight.ids) {
      if (id % 2 == 0) labels.push_back(-id / 2);
    }
    Lattice::Weight& known = best.try_emplace(labels, path.weight).first->second;
    if (path.weight.cost() < known.cost()) known = path.weight;
  }
  return best;
}

TEST(Search, ByPhonesTheLatticeHasTheBestPathOfEachPronunciationWithinItsBeam) {
  int compared = 0;
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const bool has_words = seed % 2 == 0;
    const Wfst graph = RandomGraph(random, has_words ? 0.3 : 0);
    const Matrix scores = RandomScores(random, random.Integer(1, 6), 1);
    const float beam = 8 * random.Uniform();
    const auto raw = Search(graph, scores, {.beam = 1000, .lattice_beam = beam});
    if (!raw) continue;

    const Lattice whole = Unrolled(graph, scores);
    const Lattice lattice = DeterminizeByPhones(*raw, ThreePhones(), beam, {}).lattice;
    const BestPaths found = BestOfEachPronunciation(lattice);
    // Words that come before or after the same phones make paths of their own.
    if (!has_words) {
      ASSERT_EQ(found.size(), AllPaths(lattice).size());
    }
    const float least = BestPath(whole).weight.cost();
    for (const auto& [labels, weight] : BestOfEachPronunciation(whole)) {
      if (weight.cost() > least + beam - kRounding) continue;
      ASSERT_TRUE(found.contains(labels));
      ASSERT_NEAR(found.at(labels).cost(), weight.cost(), kRounding);
      ++compared;
    }
  }
  EXPECT_GT(compared, 300);
}

TEST(Search, PruningOnTheWayKeepsExactlyTheArcsWithinTheBeam) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Wfst graph = RandomGraph(random, 0.1);
    for (Wfst::State& state : graph.states) state.final_cost = random.Uniform();
    const Matrix scores = RandomScores(random, random.Integer(100, 200), 2);
    const Lattice whole = Unrolled(graph, scores);
    const auto raw = Search(graph, scores, {.beam = 1e6, .lattice_beam = 3});
    const int kept = CountArcsWithin(raw->ToLattice(), kInfiniteCost);
    EXPECT_GE(kept, CountArcsWithin(whole, 3 - kRounding));
    EXPECT_LE(kept, CountArcsWithin(whole, 3 + kRounding));
    EXPECT_NEAR(BestPath(Determinize(*raw, 3, {}).lattice).weight.cost(),
                BestPath(whole).weight.cost(), 0.1);
  }
}

// Word w trails by w at first, and the later it starts the better it ends.
TEST(Search, EachLimitDropsThePathsThatItShould) {
  Wfst graph{0, {{}}};
  for (int word = 1; word <= 5; ++word) {
    graph.states[0].arcs.push_back({1, word, static_cast<float>(word), word});
    graph.states.push_back({{{1, kEpsilon, 0, word}}, -2.0F * static_cast<float>(word)});
  }
  const auto winner = [&](const SearchOptions& options) {
    return BestPath(Search(graph, Matrix(4, kPdfs), options)->ToLattice()).words.at(0);
  };
  EXPECT_EQ(winner({.beam = 10, .min_active = 0}), 5);
  EXPECT_EQ(winner({.beam = 2.5, .min_active = 0}), 3);
  EXPECT_EQ(winner({.beam = 0.5, .min_active = 3}), 4);  // Ranks count from 0.
  EXPECT_EQ(winner({.beam = 10, .max_active = 1, .min_active = 0}), 2);
}

TEST(Search, APartialPathIsGivenOnlyOnRequest) {
  const Wfst graph{0, {{{{1, 7, 0, 1}}}, {{{2, 8, 0, 2}}}, {{}, 0}}};
  EXPECT_FALSE(Search(graph, Matrix(1, kPdfs), {}));
  const auto raw = Search(graph, Matrix(1, kPdfs), {.allow_partial = true});
  EXPECT_TRUE(raw->is_partial);
  EXPECT_THAT(BestPath(raw->ToLattice()).words, ElementsAre(7));
  EXPECT_FALSE(Search(graph, Matrix(60, kPdfs), {.allow_partial = true}));
}

TEST(Search, DeterminisationNarrowsItsBeamToFitIntoMemory) {
  // Any word at any frame, or none: the number of subsets grows exponentially.
  Wfst graph{0, {{{}, 0}}};
  for (int id = 1; id <= kPdfs; ++id) graph.states[0].arcs.push_back({id, id - 1, 0, 0});
  Random random(1);
  for (const float spread : {1.0F, 0.0F}) {
    const Matrix scores = RandomScores(random, 60, spread);
    const auto raw = Search(graph, scores, {.lattice_beam = 8});
    const Determinized result = Determinize(*raw, 8, {.max_bytes = 0});
    EXPECT_LT(result.beam, 8);
    EXPECT_NEAR(BestPath(result.lattice).weight.cost(),
                BestPath(Unrolled(graph, scores)).weight.cost(), kRounding);
  }
}

TEST(Search, RejectsAnEpsilonCycleAndScoresThatAreNotNumbers) {
  const Wfst cycle{0, {{{{kEpsilon, 1, 1, 1}}}, {{{kEpsilon, 1, 1, 0}}, 0}}};
  EXPECT_THAT([&] { Search(cycle, Matrix(1, kPdfs), {}); },
              ThrowsMessage<Error>(HasSubstr("cycle")));
  const Wfst loop{0, {{{{1, 1, 1, 0}}, 0}}};
  EXPECT_THAT([&] { Search(loop, Matrix(1, kPdfs, Vector(kPdfs, std::nanf(""))), {}); },
              ThrowsMessage<Error>(HasSubstr("NaN")));
}

}  // namespace
}  // namespace jebena
