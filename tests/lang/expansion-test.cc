#include "lang/expansion.h"

#include "base/error.h"
#include "fst/paths.h"

namespace jebena {
namespace {

using Node = Tree::Node;

constexpr int kMaxFrames = 5;

// Phone 1 has the chain topology. Phone 2 has a skip, a silent state, a state without a self-loop,
// and a way back to its start.
Topology OddTopology() {
  const Hmm chain = {{0, 1, {{0, 0.75}, {1, 0.25}}}, {}};
  const Hmm odd = {{0, 0, {{1, 0.3}, {0, 0.5}, {3, 0.2}}},
                   {.transitions = {{2, 0.6}, {3, 0.4}}},
                   {1, 1, {{0, 0.1}, {3, 0.9}}},
                   {}};
  return {{chain, odd}, {{1, 0}, {2, 1}}};
}

// Asks about every position from `key` on, and has few pdfs, so that some windows share them.
Node RandomNode(Random& random, int key, int width) {
  if (key == width) return {.kind = Node::Kind::kLeaf, .pdf = random.Integer(0, 3)};
  Node node{.kind = Node::Kind::kTable, .key = key};
  while (node.children.size() < 3) node.children.push_back(RandomNode(random, key + 1, width));
  return node;
}

// Walks through the HMMs of one string of phones, as the header defines it.
struct Walker {
  void Walk(int position, int state, const std::vector<int>& ids, double cost) {
    if (Size(ids) > kMaxFrames) return;
    const std::vector<int>& phones = strings.first;
    if (position == Size(phones))
      return AddPath(costs, {ids, strings.second}, cost, Semiring::kLog);
    const Hmm& hmm = model.topology().HmmOf(phones[position]);
    if (state == Size(hmm) - 1) return Walk(position + 1, 0, ids, cost);

    const std::vector<HmmTransition>& transitions = hmm[state].transitions;
    const int first_id = hmm[state].emits() ? FirstId(position, state, hmm[state]) : 0;
    const auto loop = std::find_if(transitions.begin(), transitions.end(),
                                   [&](const auto& to) { return to.destination == state; });
    const double stay = loop == transitions.end() ? 0 : loop->probability;
    for (int place = 0; place < Size(transitions); ++place) {
      const auto [destination, probability] = transitions[place];
      if (destination == state) continue;
      std::vector<int> more = ids;
      if (first_id != 0) more.push_back(first_id + place);
      double total = cost - scales.self_loop * std::log(1 - stay) -
                     scales.transition * std::log(probability / (1 - stay));
      Walk(position, destination, more, total);
      while (stay > 0 && Size(more) < kMaxFrames) {
        more.push_back(first_id + static_cast<int>(loop - transitions.begin()));
        total -= scales.self_loop * std::log(stay);
        Walk(position, destination, more, total);
      }
    }
  }

  [[nodiscard]] int FirstId(int position, int number, const HmmState& state) const {
    std::vector<int> padded(tree.central_position());
    padded.insert(padded.end(), strings.first.begin(), strings.first.end());
    padded.resize(padded.size() + tree.context_width());
    const auto window = std::span(padded).subspan(position, tree.context_width());
    return model.FirstId({strings.first[position], number,
                          tree.Pdf(window, state.forward_class).value_or(-1),
                          tree.Pdf(window, state.self_loop_class).value_or(-1)});
  }

  const Tree& tree;
  const TransitionModel& model;
  TransitionScales scales;
  const Strings& strings;
  Costs& costs;
};

TEST(Expansion, HasThePathsOfEachPhoneInItsWindow) {
  Random random(1);
  const TransitionScales scales{.transition = 0.7, .self_loop = 0.2};
  for (int width = 1; width <= 4; ++width) {
    for (int trial = 0; trial < 10 * width; ++trial) {
      const Tree tree(width, trial % width, RandomNode(random, Node::kPdfClassKey, width));
      const TransitionModel model = TransitionModel::FromTree(tree, OddTopology());
      const Wfst phones = RandomGraph(random, 5);
      Costs expected;
      for (const auto& [strings, cost] : Paths(phones)) {
        Walker{tree, model, scales, strings, expected}.Walk(0, 0, {}, cost);
      }
      const Wfst expanded = ExpandPhones(phones, tree, model, scales);
      ExpectSame(Paths(expanded, Semiring::kLog, kMaxFrames), expected);
      EXPECT_EQ(Connect(expanded).states.size(), expanded.states.size());

      const Wfst bare = ExpandWithoutSelfLoops(Connect(phones), tree, model, scales.transition);
      const Wfst sharing = AddSelfLoops(bare, model, scales.self_loop, /*max_copied_arcs=*/0);
      ExpectSame(Paths(sharing, Semiring::kLog, kMaxFrames), expected);
    }
  }
}

TEST(Expansion, NamesAPhoneThatTheTopologyLacks) {
  Random random(2);
  const Tree tree(2, 1, RandomNode(random, Node::kPdfClassKey, 2));
  const TransitionModel model = TransitionModel::FromTree(tree, OddTopology());
  const Wfst phones{0, {{{{9, 0, 0, 0}}, 0}}};
  EXPECT_THAT([&] { ExpandPhones(phones, tree, model, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("no phone 9")));
}

}  // namespace
}  // namespace jebena
