#include <functional>

#include "chain/examples/chain-edits.h"
#include "chain/examples/chain-merge.h"
#include "chain/prepare/paths.h"
#include "examples/example-mask.h"
#include "io/storage-checks.h"

namespace jebena {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int kStep = 3;

// Its features and derivative weights are all `value`.
ChainExample RandomExample(int frames, float value, Random& random) {
  Matrix features(frames * kStep + 2, 1);
  for (int row = 0; row < features.rows(); ++row) features.Row(row)[0] = value;
  ChainOutput output{.name = "output",
                     .supervision = {.frames = frames, .labels = 3},
                     .deriv_weights = Vector(frames, value)};
  output.supervision.graphs = {RandomTimedGraph(frames, random)};
  for (int frame = 0; frame < frames; ++frame) output.indexes.push_back({.t = frame * kStep});
  return {{MakeIo("input", GeneralMatrix(features), -1)}, {output}};
}

ChainExample Reloaded(const ChainExample& example) {
  return Loaded<ChainExample>(Stored(example, Encoding::kBinary));
}

void MaskOutput(ChainExample& example, const Vector& mask) {
  example.inputs.push_back(MakeMask(RowsOfOutputs(example).front(), mask));
}

TEST(ChainExample, SurvivesStorage) {
  Random random(1);
  for (const bool end_to_end : {false, true}) {
    ChainExample example = RandomExample(2, 0.5, random);
    example.outputs[0].supervision.end_to_end = end_to_end;
    example.outputs[0].supervision.alignment_pdfs = {2, 0};
    MaskOutput(example, {0, 2});
    EXPECT_EQ(Reloaded(example), example);
    const std::string text = Stored(example, Encoding::kText);
    EXPECT_EQ(Stored(Loaded<ChainExample>(text), Encoding::kText), text);
    const std::string bytes = Stored(example, Encoding::kBinary);
    for (size_t size = 0; size + 1 < bytes.size(); size += 7) {
      EXPECT_THROW(Loaded<ChainExample>(bytes.substr(0, size)), Error) << size;
    }
  }
}

TEST(ChainExample, OldFilesHaveWeightsOfOneByteOrNone) {
  Random random(1);
  const std::string bytes = Stored(RandomExample(2, 1, random), Encoding::kBinary);
  const auto weights = [&](const std::string& stored) {
    return Loaded<ChainExample>(bytes.substr(0, bytes.find("<DW2>")) + stored +
                                bytes.substr(bytes.find("</NnetChainSup>")))
        .outputs[0]
        .deriv_weights;
  };
  EXPECT_THAT(weights("<DW> \1\2\0\0\0\xff\x33"s), ElementsAre(1, 0.2F));
  EXPECT_THAT(weights(""), ElementsAre());
}

TEST(ChainExample, TheEpsilonsThatStartKaldisUnnormalisedChunksAreRemoved) {
  const auto supervision = Loaded<Supervision>(
      "<Supervision> <Weight> 1 <NumSequences> 1 <FramesPerSeq> 2 <LabelDim> 3 <End2End> F\n"
      "0 1 0 0\n0 2 0 0 0.5\n1 3 1 1\n2 3 2 2 1\n3 4 3 3\n4\n\n</Supervision> ");
  ExpectSamePaths(PathsOf(supervision.graphs[0], 2), {{{1, 3}, 0}, {{2, 3}, 1.5}});
}

TEST(ChainExample, WhatWouldMisleadTheObjectiveIsRefused) {
  const auto refused = [](const std::string& cause,
                          const std::function<void(ChainOutput&, Wfst&)>& spoil) {
    Random random(1);
    ChainExample example = RandomExample(3, 1, random);
    spoil(example.outputs[0], example.outputs[0].supervision.graphs[0]);
    EXPECT_THAT([&] { Reloaded(example); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refused("label 4", [](ChainOutput&, Wfst& graph) { graph.states[1].arcs[0] = {4, 4, 0, 3}; });
  refused("label 0", [](ChainOutput&, Wfst& graph) { graph.states[1].arcs[0] = {0, 0, 0, 3}; });
  refused("different lengths", [](ChainOutput&, Wfst& graph) { graph.states[3].arcs[0].to = 3; });
  refused("order of time", [](ChainOutput&, Wfst& graph) { graph.states[0].arcs[1].to = 1; });
  refused("state 0", [](ChainOutput&, Wfst& graph) { graph.start = 1; });
  refused("path of 2 frames", [](ChainOutput&, Wfst& graph) { graph.states[3].final_cost = 0; });
  refused("no path", [](ChainOutput&, Wfst& graph) { graph = {}; });
  refused("<Weight> is 0", [](ChainOutput& output, Wfst&) { output.supervision.weight = 0; });
  refused("pdf 3", [](ChainOutput& output, Wfst&) {
    output.supervision.alignment_pdfs = {0, 3, 0};
  });
  refused("1 frames", [](ChainOutput& output, Wfst&) { output.supervision.alignment_pdfs = {0}; });
  refused("2 indexes", [](ChainOutput& output, Wfst&) { output.indexes.pop_back(); });
  refused("index 2", [](ChainOutput& output, Wfst&) { output.indexes[2].t = 7; });
  refused("index 0", [](ChainOutput& output, Wfst&) { output.indexes[0].n = 1; });
  refused("2 derivative", [](ChainOutput& output, Wfst&) { output.deriv_weights.pop_back(); });
  refused("inf", [](ChainOutput& output, Wfst&) { output.deriv_weights[0] = kInfiniteCost; });
  refused("twice", [](ChainOutput& output, Wfst&) { output.name = "input"; });
}

TEST(ChainEdits, OutputsAndTheirMasksMoveByWholeSteps) {
  for (const auto& [shift, moved] : std::map<int, int>{{-2, -3}, {-1, 0}, {1, 0}, {2, 3}, {5, 6}}) {
    Random random(1);
    ChainExample example = RandomExample(2, 1, random);
    MaskOutput(example, {1, 0});
    ShiftTimes(example, shift);
    RenameOutput(example, "other");
    example = Reloaded(example);
    EXPECT_EQ(example.inputs[0].indexes[0].t, shift - 1);
    EXPECT_EQ(example.outputs[0].indexes[0].t, moved);
    EXPECT_THAT(MaskOf(example.inputs, "other"), ElementsAre(1, 0));
  }
}

TEST(ChainMerge, PathsAreTheConcatenations) {
  Random random(2);
  std::vector<ChainExample> examples;
  Paths expected = {{{}, 0}};
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    examples.push_back(RandomExample(2, value, random));
    Paths longer;
    for (const auto& [tail, tail_cost] :
         PathsOf(examples.back().outputs[0].supervision.graphs[0], 2)) {
      for (const auto& [head, cost] : expected) {
        Labels labels = head;
        labels.insert(labels.end(), tail.begin(), tail.end());
        longer.emplace(labels, cost + tail_cost);
      }
    }
    expected = longer;
  }
  examples[1].outputs[0].deriv_weights.clear();
  const ChainOutput merged = Reloaded(MergeExamples(examples)).outputs.at(0);
  ExpectSamePaths(PathsOf(merged.supervision.graphs.at(0), 6), expected);
  EXPECT_THAT(merged.deriv_weights, ElementsAre(1, 1, 3, 1, 1, 3));
}

TEST(ChainMerge, MixedLengthsGiveOneOutputPerLengthAndWeight) {
  Random random(3);
  std::vector<ChainExample> examples;
  for (const int frames : {2, 3, 2, 2}) {
    examples.push_back(RandomExample(frames, static_cast<float>(examples.size()), random));
    examples.back().outputs[0].supervision.end_to_end = true;
  }
  ScaleOutput(examples[0], 2);
  MaskOutput(examples[3], {0, 5});
  const auto structure = [&](int i, Lengths lengths) {
    return ShapeOf(examples[i], lengths).structure;
  };
  for (const int other : {0, 1}) {
    EXPECT_NE(structure(other, Lengths::kEqual), structure(2, Lengths::kEqual));
    EXPECT_EQ(structure(other, Lengths::kMixed), structure(2, Lengths::kMixed));
  }
  EXPECT_EQ(structure(3, Lengths::kEqual), structure(2, Lengths::kEqual));

  const std::vector<ChainExample> originals = examples;
  const ChainExample merged = Reloaded(MergeExamples(examples));
  const std::vector<int> original_of_n = {1, 2, 3, 0};
  std::vector<int> sequences;
  for (const ChainOutput& output : merged.outputs) {
    sequences.push_back(output.supervision.sequences);
    for (int row = 0; row < Size(output.indexes); ++row) {
      const int original = original_of_n[output.indexes[row].n];
      EXPECT_EQ(output.deriv_weights[row], original);
      EXPECT_EQ(output.supervision.graphs[row % sequences.back()],
                originals[original].outputs[0].supervision.graphs[0]);
    }
  }
  EXPECT_THAT(sequences, ElementsAre(1, 2, 1));
  const Matrix features = merged.inputs[0].values.ToDense();
  for (int row = 0; row < features.rows(); ++row) {
    EXPECT_EQ(features.Row(row)[0], original_of_n[merged.inputs[0].indexes[row].n]);
  }
  EXPECT_THAT(MaskOf(merged.inputs, "output"), ElementsAre(1, 1, 1, 1, 0, 1, 5, 1, 1));
}

}  // namespace
}  // namespace jebena
