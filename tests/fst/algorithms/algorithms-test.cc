#include "fst/algorithms/algorithms.h"

#include <set>

#include "base/error.h"
#include "fst/paths.h"

namespace jebena {
namespace {

constexpr int kTrials = 200;
constexpr int kManyStates = 1000;

template <class Function>
bool HasRepeats(const Wfst& graph, Function symbol) {
  for (const Wfst::State& state : graph.states) {
    std::set<std::pair<int, int>> seen;
    for (const Wfst::Arc& arc : state.arcs) {
      if (!seen.insert(symbol(arc)).second) return true;
    }
  }
  return false;
}

TEST(Algorithms, KeepEveryPathAndItsCost) {
  Random random(1);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Wfst graph = RandomGraph(random);
    for (const Semiring semiring : {Semiring::kTropical, Semiring::kLog}) {
      for (const Wfst& result :
           {Connect(graph), Reverse(Reverse(graph)), RemoveEpsilons(graph, semiring),
            MinimizeEncoded(Connect(graph)), PushWeights(graph), PushSpecial(Connect(graph))}) {
        ExpectSame(Paths(result, semiring), Paths(graph, semiring));
        EXPECT_EQ(Connect(result).states.size(), result.states.size());
      }
    }
  }
}

TEST(Algorithms, ComposeJoinsEachPairOfPathsOnce) {
  Random random(2);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Wfst left = RandomGraph(random);
    const Wfst right = RandomGraph(random, 6, 1);
    Costs expected;
    for (const auto& [first, first_cost] : Paths(left)) {
      for (const auto& [second, second_cost] : Paths(right)) {
        if (first.second != second.first) continue;
        AddPath(expected, {first.first, second.second}, first_cost + second_cost, Semiring::kLog);
      }
    }
    ExpectSame(Paths(Compose(left, right)), expected);
  }
}

TEST(Algorithms, DeterminizeAcceptorKeepsTheBestPathOfEachSequence) {
  Random random(4);
  for (int trial = 0; trial < kTrials; ++trial) {
    Wfst acceptor = RandomGraph(random);
    ForEachArc(acceptor, [](Wfst::Arc& arc) { arc.output = arc.input; });
    const Wfst result = DeterminizeAcceptor(acceptor, kManyStates).value_or(Wfst{});
    EXPECT_FALSE(HasRepeats(result, [](const auto& arc) { return std::pair(arc.input, 0); }));
    ExpectSame(Paths(result, Semiring::kTropical), Paths(acceptor, Semiring::kTropical));
    EXPECT_EQ(Connect(result).states.size(), result.states.size());
  }
}

TEST(Algorithms, DeterminizeGivesUpAtTheLimit) {
  // The two loops have different costs, so no finite graph can wait for the last label.
  const Wfst graph{0,
                   {{{{1, 1, 0, 1}, {1, 1, 0, 2}}},
                    {{{1, 1, 1, 1}, {2, 2, 0, 3}}},
                    {{{1, 1, 2, 2}, {3, 3, 0, 3}}},
                    {{}, 0}}};
  EXPECT_FALSE(DeterminizeAcceptor(graph, kManyStates));
}

TEST(Algorithms, DeterminizeTransducerDelaysOutputs) {
  const Wfst graph{0,
                   {{{{1, 7, 1, 1}, {1, 8, 2, 2}, {1, 9, 3, 3}}},
                    {{{2, 6, 0, 3}}},
                    {{{3, 0, 0, 3}}},
                    {{}, 0.5}}};
  const Wfst result = DeterminizeTransducer(graph);
  EXPECT_FALSE(HasRepeats(result, [](const auto& arc) { return std::pair(arc.input, 0); }));
  ExpectSame(Paths(result), Paths(graph));
}

TEST(Algorithms, DeterminizeTransducerKeepsEachPathOrFindsTwoOutputs) {
  Random random(5);
  int refused = 0;
  for (int trial = 0; trial < 5 * kTrials; ++trial) {
    Wfst graph = RandomGraph(random);
    ForEachArc(graph, [&](Wfst::Arc& arc) { arc.input = random.Integer(1, 6); });
    std::set<std::vector<int>> inputs;
    for (const auto& [labels, cost] : Paths(graph)) inputs.insert(labels.first);
    if (inputs.size() < Paths(graph).size()) {
      EXPECT_THROW(DeterminizeTransducer(graph), Error);
      ++refused;
      continue;
    }
    const Wfst result = DeterminizeTransducer(graph);
    EXPECT_FALSE(HasRepeats(result, [](const auto& arc) { return std::pair(arc.input, 0); }));
    ExpectSame(Paths(result), Paths(graph));
    EXPECT_EQ(Connect(result), result);
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 4 * kTrials);
}

TEST(Algorithms, AFaultInOpenFstIsAnErrorAndPrintsNothing) {
  const Wfst no_acceptor{0, {{{{1, 7, 0, 1}}}, {{}, 0}}};
  testing::internal::CaptureStderr();
  EXPECT_THROW(DeterminizeAcceptor(no_acceptor, kManyStates), Error);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Algorithms, MinimizeTellsStatesApartByTheirDistantFuture) {
  // Two rings of 30 arcs, entered by different labels, merge unless their final costs differ.
  constexpr int kLength = 30;
  Wfst graph{0, {{{{1, 1, 0, 1}, {2, 2, 0, 1 + kLength}}}}};
  for (const int first : {1, 1 + kLength}) {
    for (int place = 1; place <= kLength; ++place) {
      graph.states.push_back({{{3, 3, 0, first + place % kLength}}});
    }
    graph.states.back().final_cost = 1;
  }
  EXPECT_EQ(MinimizeEncoded(graph).states.size(), 1 + kLength);
  graph.states.back().final_cost = 1.1F;
  EXPECT_EQ(MinimizeEncoded(graph).states.size(), 1 + 2 * kLength);
  EXPECT_EQ(MinimizeEncoded(graph, 0.5).states.size(), 1 + kLength);
}

TEST(Algorithms, PushingPutsTheCostsWhereItSays) {
  Random random(3);
  for (int trial = 0; trial < kTrials; ++trial) {
    const Wfst graph = Connect(RandomGraph(random));
    const Wfst pushed = PushWeights(graph);
    for (int from = 1; from < Size(pushed.states); ++from) {
      float best = pushed.states[from].final_cost;
      for (const Wfst::Arc& arc : pushed.states[from].arcs) best = std::min(best, arc.cost);
      EXPECT_EQ(best, 0);
    }
    std::set<double> masses;
    for (const Wfst::State& state : PushSpecial(graph).states) {
      double mass = std::exp(-state.final_cost);
      for (const Wfst::Arc& arc : state.arcs) mass += std::exp(-arc.cost);
      masses.insert(mass);
      EXPECT_NEAR(*masses.rbegin() / *masses.begin(), 1, 1e-3);
    }
  }
}

}  // namespace
}  // namespace jebena
