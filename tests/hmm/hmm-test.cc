#include <gmock/gmock.h>

#include <cmath>

#include "base/integers.h"
#include "base/random.h"
#include "hmm/transition-model.h"
#include "io/storage-checks.h"

namespace jebena {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Tuple = TransitionModel::Tuple;

// Phone 1 has a silent state; phones 2 and 4 have the chain topology.
constexpr std::string_view kTopology = R"(<Topology>
<TopologyEntry> <ForPhones> 4 2 </ForPhones>
<State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1 <Transition> 0 0.75 <Transition> 1 0.25 </State>
<State> 1 </State> </TopologyEntry>
<TopologyEntry> <ForPhones> 1 </ForPhones>
<State> 0 <Transition> 1 1 </State>
<State> 1 <PdfClass> 0 <Transition> 2 0.5 <Transition> 1 0.5 </State>
<State> 2 </State> </TopologyEntry>
</Topology>)";

// Phones 2 and 4 have pdfs of their own at the start of an utterance and after phone 1.
constexpr std::string_view kTree = R"(ContextDependency 2 1 ToPdf SE 1 [ 1 ] { CE 0
SE 0 [ 0 1 ] { TE -1 2 ( CE 1 CE 2 ) TE -1 2 ( CE 3 CE 4 ) } } EndContextDependency)";

TransitionModel SmallModel() {
  return TransitionModel::FromTree(Loaded<Tree>(kTree), Loaded<Topology>(kTopology));
}

TEST(TransitionModel, HasATupleForEachContextThatTheTreeTellsApart) {
  EXPECT_THAT(SmallModel().tuples(),
              ElementsAre(Tuple{1, 1, 0, 0}, Tuple{2, 0, 1, 2}, Tuple{2, 0, 3, 4},
                          Tuple{4, 0, 1, 2}, Tuple{4, 0, 3, 4}));
}

TEST(TransitionModel, NumbersTransitionsFromOneInTheOrderOfTheTopology) {
  const TransitionModel model = SmallModel();
  std::vector<int> pdfs;
  for (int id = 1; id <= model.num_ids(); ++id) pdfs.push_back(model.TransitionOf(id).pdf);
  EXPECT_THAT(pdfs, ElementsAre(0, 0, 2, 1, 4, 3, 2, 1, 4, 3));

  const int id = model.FirstId({2, 0, 3, 4});
  EXPECT_EQ(id, 5);
  EXPECT_EQ(model.TransitionOf(id + 1).tuple, 2);
  EXPECT_TRUE(model.TransitionOf(id).is_self_loop);
  EXPECT_FALSE(model.TransitionOf(id).is_final);
  EXPECT_FALSE(model.TransitionOf(id + 1).is_self_loop);
  EXPECT_TRUE(model.TransitionOf(id + 1).is_final);
  EXPECT_FLOAT_EQ(model.log_probs()[id + 1], std::log(0.25F));
  EXPECT_THAT(
      [&] {
        return model.FirstId({2, 0, 1, 4});
      },
      ThrowsMessage<Error>(HasSubstr("another tree")));
  EXPECT_THAT([&] { return model.TransitionOf(11); }, ThrowsMessage<Error>(HasSubstr("1 to 10")));
}

TEST(TransitionModel, SurvivesBothEncodings) {
  const std::string binary = Stored(SmallModel(), Encoding::kBinary);
  EXPECT_EQ(Stored(Loaded<TransitionModel>(binary), Encoding::kBinary), binary);
  const std::string text = Stored(SmallModel(), Encoding::kText);
  EXPECT_EQ(Stored(Loaded<TransitionModel>(text), Encoding::kText), text);
  EXPECT_EQ(Stored(Loaded<TransitionModel>(binary), Encoding::kText), text);
}

TEST(TransitionModel, CutAnywhereGivesAnErrorThatSaysSo) {
  for (const Encoding encoding : {Encoding::kBinary, Encoding::kText}) {
    const std::string bytes = Stored(SmallModel(), encoding);
    for (size_t size = 2; size <= bytes.rfind('>'); ++size) {
      ASSERT_THAT([&] { Loaded<TransitionModel>(bytes.substr(0, size)); },
                  ThrowsMessage<Error>(HasSubstr("cut short")))
          << "with " << size << " of " << bytes.size() << " bytes";
    }
  }
}

constexpr int kWidth = 3;
constexpr int kPhones = 4;

// Questions may contradict earlier ones, and tables may be too short.
Tree::Node RandomNode(Random& random, int depth, int& pdfs) {
  using Kind = Tree::Node::Kind;
  if (random.Below(12) == 0) return {};
  if (depth == 0) return {.kind = Kind::kLeaf, .pdf = pdfs++};
  Tree::Node node{.kind = random.Below(3) == 0 ? Kind::kTable : Kind::kSplit,
                  .key = static_cast<int>(random.Below(kWidth + 1)) - 1};
  for (int value = 0; value <= kPhones; ++value) {
    if (random.Below(2) == 0) node.yes.push_back(value);
  }
  for (int left = node.kind == Kind::kTable ? kPhones : 2; left > 0; --left) {
    node.children.push_back(RandomNode(random, depth - 1, pdfs));
  }
  return node;
}

TEST(Tree, ListsThePdfPairsThatTryingEveryWindowFinds) {
  Random random(1);
  size_t found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    int pdfs = 0;
    const Tree tree(kWidth, 1, RandomNode(random, 5, pdfs));
    ASSERT_EQ(tree.NumPdfs(), pdfs);
    const int phone = 1 + trial % kPhones;
    const HmmState state{.forward_class = 0, .self_loop_class = trial % 3};
    std::set<std::pair<int, int>> expected;
    for (const int left : {0, 1, 3, 4}) {
      for (const int right : {0, 1, 3, 4}) {
        const std::vector window = {left, phone, right};
        const std::optional<int> forward = tree.Pdf(window, state.forward_class);
        const std::optional<int> self_loop = tree.Pdf(window, state.self_loop_class);
        if (forward && self_loop) expected.emplace(*forward, *self_loop);
      }
    }
    ASSERT_EQ(tree.PdfPairs(phone, state, {1, 3, 4}), expected) << "trial " << trial;
    found += expected.size();
  }
  EXPECT_GT(found, 400);
}

}  // namespace
}  // namespace jebena
