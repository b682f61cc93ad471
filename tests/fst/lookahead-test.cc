#include <set>

#include "fst/alternation.h"
#include "fst/label-reach.h"
#include "fst/openfst-files.h"
#include "fst/paths.h"
#include "fst/stored-graph.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

FlatWfst RandomCyclicGraph(Random& random) {
  FlatWfst graph{.start = 0};
  constexpr int kStates = 8;
  for (int state = 0; state < kStates; ++state) {
    for (int left = random.Integer(0, 3); left > 0; --left) {
      const int output = random.Chance(0.6) ? kEpsilon : random.Integer(1, 9);
      graph.arcs.push_back({1, output, random.Uniform(), random.Integer(0, kStates - 1)});
    }
    graph.EndState(random.Chance(0.3) ? 1 : kInfiniteCost);
  }
  return graph;
}

std::set<int> FirstOutputs(const FlatWfst& graph, int state, int final_label) {
  std::set<int> labels;
  std::set<int> seen = {state};
  for (std::vector<int> open = {state}; !open.empty();) {
    const int from = open.back();
    open.pop_back();
    if (graph.final_costs[from] != kInfiniteCost) labels.insert(final_label);
    for (const Wfst::Arc& arc : graph.ArcsOf(from)) {
      if (arc.output != kEpsilon) {
        labels.insert(arc.output);
      } else if (seen.insert(arc.to).second) {
        open.push_back(arc.to);
      }
    }
  }
  return labels;
}

TEST(LabelReach, HasTheLabelsThatCanComeFirstEvenAroundCycles) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const FlatWfst graph = RandomCyclicGraph(random);
    const LabelReach reach(graph);
    for (int state = 0; state < graph.num_states(); ++state) {
      std::set<int> labels;
      for (const auto [begin, end] : reach.Of(state)) {
        for (int label = begin; label < end; ++label) labels.insert(label);
      }
      ASSERT_EQ(labels, FirstOutputs(graph, state, reach.final_label())) << "seed " << seed;
    }
  }
}

TEST(LabelReach, NewLabelsGiveEachBranchOfATreeOneInterval) {
  FlatWfst tree = FlatWfst::From({0,
                                  {{{{1, 0, 0, 1}, {2, 0, 0, 2}}},
                                   {{{3, 7, 0, 3}, {4, 2, 0, 3}}},
                                   {{{3, 4, 0, 3}, {4, 9, 0, 3}}},
                                   {{}, 0}}});
  const std::vector<int> labels = LookaheadLabels(tree);
  for (Wfst::Arc& arc : tree.arcs) arc.output = labels[arc.output];
  const LabelReach reach(tree);
  for (int state = 0; state < tree.num_states(); ++state) EXPECT_EQ(reach.Of(state).size(), 1);
}

TEST(StoredGraphs, OpenFstReadsAConstFstAndItsWordsComeBack) {
  const ScratchFolder folder;
  Random random(1);
  const FlatWfst graph = RandomCyclicGraph(random);
  SymbolTable words;
  for (const char* word : {"<eps>", "yes", "žába"}) words.Add(word);
  WriteConstFst(folder.Path("graph"), graph, &words);
  EXPECT_EQ(ReadByOpenFst(folder.Read("graph")), graph.Unflattened());
  EXPECT_EQ(ReadObject<StoredGraph>(folder.Path("graph")).words.value_or(SymbolTable()).ToText(),
            words.ToText());
}

TEST(StoredGraphs, ALookaheadFstComesBackUnlessItIsCutAnywhere) {
  const ScratchFolder folder;
  Random random(2);
  const FlatWfst graph = RandomCyclicGraph(random);
  WriteLookaheadFst(folder.Path("graph"), graph);
  EXPECT_EQ(ReadObject<FlatWfst>(folder.Path("graph")).Unflattened(), graph.Unflattened());
  const std::string bytes = folder.Read("graph");
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THROW(ReadObject<FlatWfst>(folder.Write("cut", bytes.substr(0, size))), Error) << size;
  }
}

TEST(Alternation, HasTheSentencesOfBothAndTheirJoinsButNoCycleOfEpsilons) {
  // Each says its word once, or nothing.
  const auto optional_word = [](int word) {
    return FlatWfst::From({0, {{{{word, word, 1, 1}, {kEpsilon, kEpsilon, 2, 1}}}, {{}, 0}}});
  };
  const FlatWfst both = Alternation(optional_word(1), optional_word(2), 0.25);
  EXPECT_NO_THROW(EpsilonDepths(both));
  const Costs costs = Paths(both.Unflattened(), Semiring::kTropical, 3);
  const auto cost_of = [&](const std::vector<int>& words) { return costs.at({words, words}); };
  EXPECT_NEAR(cost_of({1}), 1 - std::log(0.75), 1e-5);
  EXPECT_NEAR(cost_of({2}), 1 - std::log(0.25), 1e-5);
  EXPECT_NEAR(cost_of({1, 2, 1}), 3 - std::log(0.75 * 0.25 * 0.75), 1e-5);
}

}  // namespace
}  // namespace jebena
