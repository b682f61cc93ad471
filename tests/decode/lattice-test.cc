#include <gmock/gmock.h>

#include <map>

#include "base/random.h"
#include "decode/lattice-weighting.h"
#include "decode/paths.h"
#include "decode/phone-lattice.h"
#include "decode/word-times.h"
#include "io/storage-checks.h"

namespace jebena {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Ids = std::vector<int>;

// Costs are quarters, so that sums are exact. A path may start with any id.
Lattice RandomLattice(Random& random) {
  const auto weight = [&] {
    const auto cost = [&] { return 0.25F * static_cast<float>(random.Integer(-8, 8)); };
    Lattice::Weight result{cost(), cost(), Ids(random.Integer(0, 3))};
    for (int& id : result.ids) id = random.Integer(1, 6);
    return result;
  };
  Lattice lattice{0, std::vector<Lattice::State>(random.Integer(1, 6))};
  const int last = Size(lattice.states) - 1;
  for (int from = 0; from <= last; ++from) {
    if (from == last || random.Chance(0.2)) lattice.states[from].final_weight = weight();
    for (int left = from < last ? random.Integer(1, 2) : 0; left > 0; --left) {
      lattice.states[from].arcs.push_back(
          {random.Integer(0, 2), weight(), random.Integer(from + 1, last)});
    }
  }
  return lattice;
}

// The least cost of each pair of words and ids.
std::map<std::pair<Ids, Ids>, float> Meaning(const std::vector<Path>& paths) {
  std::map<std::pair<Ids, Ids>, float> costs;
  for (const Path& path : paths) {
    float& cost = costs.try_emplace({path.words, path.weight.ids}, kInfiniteCost).first->second;
    cost = std::min(cost, path.weight.cost());
  }
  return costs;
}

TEST(Lattice, EveryFormKeepsThePaths) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const Lattice lattice = RandomLattice(random);
    const Encoding encoding = BinaryIf(round % 2 == 0);
    ASSERT_EQ(Loaded<Lattice>(Stored(lattice, encoding)), lattice);
    const LatticeInForm expanded{lattice, LatticeInForm::Form::kExpanded};
    ASSERT_EQ(Meaning(AllPaths(Loaded<Lattice>(Stored(expanded, encoding)))),
              Meaning(AllPaths(lattice)));
  }
  ExpectEveryTruncationFails(RandomLattice(random));
}

TEST(Lattice, TheBestPathIsTheCheapestUnderItsWeighting) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    Lattice lattice = RandomLattice(random);
    float least = kInfiniteCost;
    for (const Path& path : AllPaths(lattice)) {
      least = std::min(least, 2 * path.weight.graph + path.weight.acoustic / 2 +
                                  static_cast<float>(path.words.size()));
    }
    LatticeWeighting{.graph_scale = 2, .acoustic_scale = 0.5, .word_penalty = 1}.Apply(lattice);
    ASSERT_EQ(BestPath(lattice).weight.cost(), least);
  }
}

TEST(Lattice, ACycleIsAnError) {
  EXPECT_THAT([] { BestPath(Loaded<Lattice>("0 1 1\n1 2 1\n2 1 1\n2\n")); },
              ThrowsMessage<Error>(HasSubstr("cycle")));
}

TEST(Lattice, CuttingAtPhonesKeepsThePathsAndGivesEachPhoneAnArc) {
  const TransitionModel model = ThreePhones();
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    const Lattice lattice = RandomLattice(random);
    std::vector<Path> paths = AllPaths(lattice);
    const Lattice words = AlignPhones(lattice, model, {.remove_epsilons = false}).lattice;
    ASSERT_EQ(Meaning(AllPaths(words)), Meaning(paths));
    // Without epsilons, only the best of parallel ways between two words is left.
    const Lattice joined = AlignPhones(lattice, model, {}).lattice;
    for (const auto& [path, cost] : Meaning(AllPaths(joined)))
      ASSERT_GE(cost, Meaning(paths).at(path));
    ASSERT_EQ(BestPath(joined).weight.cost(), BestPath(lattice).weight.cost());

    for (Path& path : paths) {
      path.words.clear();
      int previous = 0;
      bool has_ended = false;
      for (const int id : path.weight.ids) {
        const int phone = (id + 1) / 2;
        if (phone != previous || (has_ended && id % 2 == 0)) {
          path.words.push_back(phone);
          has_ended = false;
        }
        has_ended = has_ended || id % 2 == 0;
        previous = phone;
      }
    }
    const Lattice phones = AlignPhones(lattice, model, {.labels_are_phones = true}).lattice;
    ASSERT_EQ(Meaning(AllPaths(phones)), Meaning(paths));
    for (const Lattice::State& state : phones.states) {
      for (const Lattice::Arc& arc : state.arcs) {
        for (const int id : arc.weight.ids) ASSERT_EQ((id + 1) / 2, arc.word);
      }
    }
  }
}

TEST(SplitToPhones, FindsOutWhereTheSelfLoopsStand) {
  const TransitionModel model = ThreePhones();
  const std::vector<PhoneSegment> expected = {{1, 0, 1}, {1, 1, 3}, {2, 4, 2}};
  EXPECT_EQ(SplitToPhones(model, Ids{2, 2, 1, 1, 4, 3}), expected);
  EXPECT_EQ(SplitToPhones(model, Ids{2, 1, 1, 2, 3, 4}), expected);
}

// Each phone lasts two frames, and 9 is silence.
WordTimes Timed(const Ids& phones, const Ids& words) {
  std::vector<PhoneSegment> segments;
  for (const int phone : phones) segments.push_back({phone, 2 * Size(segments), 2});
  const WordTimer timer(
      {{0, 0, {9}}, {1, 1, {1}}, {1, 1, {1, 2}}, {2, 2, {2, 3}}, {3, 3, {9}}, {4, 4, {4, 5, 6}}});
  return timer.Time(segments, words);
}

TEST(WordTimer, LooksAheadWhereAPronunciationIsAmbiguous) {
  using Word = WordSegment;
  EXPECT_THAT(Timed({9, 1, 2, 3}, {1, 2}).words, ElementsAre(Word{1, 2, 2}, Word{2, 4, 4}));
  EXPECT_THAT(Timed({1, 2, 2, 3, 9}, {1, 2}).words, ElementsAre(Word{1, 0, 4}, Word{2, 4, 4}));
  EXPECT_THAT(Timed({1, 9}, {1, 3}).words, ElementsAre(Word{1, 0, 2}, Word{3, 2, 2}));
  EXPECT_FALSE(Timed({9}, {}).is_partial);
}

TEST(WordTimer, APartialDecodingMayEndInsideAWord) {
  using Word = WordSegment;
  EXPECT_THAT(Timed({1, 4, 5}, {1, 4}).words, ElementsAre(Word{1, 0, 2}, Word{4, 2, 4}));
  EXPECT_THAT(Timed({1, 4, 5}, {1}).words, ElementsAre(Word{1, 0, 2}));
  EXPECT_TRUE(Timed({1, 4, 5}, {1}).is_partial);
  EXPECT_THAT(
      [] {
        Timed({1, 5, 6}, {1, 4});
      },
      ThrowsMessage<ItemError>(HasSubstr("only the first 1 of the 2 words")));
}

}  // namespace
}  // namespace jebena
