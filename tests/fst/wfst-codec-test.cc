#include "fst/wfst-codec.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "fst/openfst-files.h"
#include "io/storage-checks.h"
#include "io/table-reader.h"

namespace jebena {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Small enough that each property holds for some seeds and fails for others.
Wfst SmallGraph(Random& random, FstType type) {
  const int count = random.Integer(0, 4);
  const auto cost = [&] {
    return random.Chance(0.7) ? 0 : 0.25F * static_cast<float>(random.Integer(-4, 9));
  };
  Wfst graph{count > 0 ? random.Integer(0, count - 1) : Wfst::kNoState};
  graph.states.resize(count);
  for (Wfst::State& state : graph.states) {
    if (random.Chance(0.5)) state.final_cost = cost();
    for (int left = random.Integer(0, 2); left > 0; --left) {
      const int input = random.Integer(0, 2);
      const int output = type == FstType::kCompactAcceptor ? input : random.Integer(0, 2);
      state.arcs.push_back({input, output, cost(), random.Integer(0, count - 1)});
    }
  }
  return graph;
}

std::string StoredAcceptor(const Wfst& acceptor) {
  const ScratchFolder folder;
  Output output(folder.Path("fst"));
  Writer writer(output, Encoding::kBinary);
  WriteAcceptor(writer, acceptor);
  output.Commit();
  return folder.Read("fst");
}

TEST(WfstCodec, ReadsWhatOpenFstWrites) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const FstFileOptions options{static_cast<FstType>(round % 3), random.Chance(0.5),
                                 random.Chance(0.5)};
    const Wfst graph = SmallGraph(random, options.type);
    ASSERT_EQ(Loaded<Wfst>(WrittenByOpenFst(graph, options)), graph) << round;
  }
}

TEST(WfstCodec, OpenFstReadsWhatWeWriteAndAgreesWithItsProperties) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const Wfst graph = SmallGraph(random, FstType::kVector);
    ASSERT_EQ(ReadByOpenFst(Stored(graph, Encoding::kBinary)), graph) << round;
    const Wfst acceptor = SmallGraph(random, FstType::kCompactAcceptor);
    ASSERT_EQ(ReadByOpenFst(StoredAcceptor(acceptor)), acceptor) << round;
  }
}

TEST(WfstCodec, ATableMayMixBothForms) {
  Random random(3);
  std::vector<Wfst> graphs;
  std::string archive;
  for (int i = 0; i < 100; ++i) {
    graphs.push_back(SmallGraph(random, FstType::kVector));
    archive += "key " + Stored(graphs.back(), BinaryIf(random.Chance(0.5)));
  }
  const ScratchFolder folder;
  TableReader<Wfst> table("ark:" + folder.Write("graphs", archive));
  for (const Wfst& graph : graphs) ASSERT_EQ(table.Next()->value, graph);
  EXPECT_FALSE(table.Next());
}

TEST(WfstCodec, ATextFileOfItsOwnRunsPastBlankLines) {
  const Wfst expected{1, {{{}, 0.5}, {{{3, 4, 0, 0}, {5, 0, kInfiniteCost, 1}}}}};
  EXPECT_EQ(Loaded<Wfst>("1\t0\t3\t4\n1\t1\t5\t0\tInfinity\n0\t0.5\n"), expected);
  EXPECT_EQ(Loaded<Wfst>("\xEF\xBB\xBF\r\n1 0 3 4\r\n\r\n 1 1 5 0 Infinity\r\n0 0.5"), expected);
}

TEST(WfstCodec, EveryCutIsAnError) {
  ExpectEveryTruncationFails(Wfst{0, {{{{1, 2, 3, 1}}}, {{}, 0}}});
}

TEST(WfstCodec, NoDamagedByteGivesAnInvalidGraph) {
  const Wfst graph{0, {{{{1, 1, 3, 1}, {2, 2, 0, 0}}}, {{}, 0}}};
  for (const FstType type : {FstType::kVector, FstType::kConst, FstType::kCompactAcceptor}) {
    const std::string bytes = WrittenByOpenFst(graph, {type});
    for (size_t i = 0; i < 2 * bytes.size(); ++i) {
      std::string damaged = bytes;
      damaged[i / 2] = i % 2 == 0 ? '\x7f' : '\xff';
      Wfst read;
      try {
        read = Loaded<Wfst>(damaged);
      } catch (const Error&) {
        continue;
      }
      ASSERT_LT(read.start, Size(read.states));
      for (const Wfst::State& state : read.states) {
        for (const Wfst::Arc& arc : state.arcs) {
          ASSERT_TRUE(arc.to >= 0 && arc.to < Size(read.states) && arc.input >= 0) << i;
        }
      }
    }
  }
}

TEST(WfstCodec, SaysWhatIsWrong) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {"<TransitionModel> ", "expected an FST, but this is a transition model"},
           {"0 1 2 2\n1 2 3\n", ":2: expected an arc"},
           {"0 1 -2 2\n", "a label cannot be negative"},
           {"0 1 2 2 nan\n", "a cost cannot be NaN"},
           {"0 -1 2 2\n", "expected a state"},
           {"0 16000000 2 2\n", "there are 2 states, but one has the number 16000000"}}) {
    const std::string& bytes = text;
    EXPECT_THAT([&] { Loaded<Wfst>(bytes); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace jebena
