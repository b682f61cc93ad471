// Holds the LF-MMI objective equal to a sum over every path, in double, and its derivative equal to
// finite differences of that sum: on each GPU back end, and with each instruction set of the CPU.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "chain/examples/chain-merge.h"
#include "chain/examples/initial-probabilities.h"
#include "chain/objective/chain-minibatches.h"
#include "support/devices.h"
#include "support/networks.h"

namespace jebena {
namespace {

constexpr int kPdfs = 5;

// Each output is an input of the same name, plus an offset of 0 that makes it need a derivative.
Network PassThrough() {
  return NetworkFrom(fmt::format(R"(
      input-node name=y dim={0}
      input-node name=z dim={0}
      component name=offset type=PerElementOffsetComponent dim={0} param-stddev=0
      component-node name=y2 component=offset input=y
      component-node name=z2 component=offset input=z
      output-node name=output input=y2
      output-node name=output-xent input=z2)",
                                 kPdfs));
}

void AddArc(Random& random, Wfst& graph, int from, int to, int pdf = -1) {
  const int label = 1 + (pdf >= 0 ? pdf : random.Integer(0, kPdfs - 1));
  graph.states[from].arcs.push_back({label, label, 2 * random.Uniform(), to});
}

// It has paths of every length, and its first state has a loop for each pdf.
Wfst LoopingGraph(Random& random, int states) {
  Wfst graph{0, std::vector<Wfst::State>(states)};
  for (int pdf = 0; pdf < kPdfs; ++pdf) AddArc(random, graph, 0, 0, pdf);
  for (int state = 0; state < states; ++state) {
    AddArc(random, graph, state, (state + 1) % states);
    AddArc(random, graph, state, random.Integer(0, states - 1));
    if (state < 2 || random.Chance(0.5)) graph.states[state].final_cost = random.Uniform();
  }
  return graph;
}

// Two states after each frame.
Wfst LayeredGraph(Random& random, int frames) {
  Wfst graph{0, std::vector<Wfst::State>(1 + 2 * frames)};
  for (int from = 0; from < 2 * frames - 1; ++from) {
    for (const int to : {1, 2}) AddArc(random, graph, from, (from + 1) / 2 * 2 + to);
  }
  for (const int back : {1, 2}) graph.states.end()[-back].final_cost = random.Uniform();
  return graph;
}

struct Sequence {
  [[nodiscard]] ChainExample AsExample() const {
    const ExampleIo y_io = MakeIo("y", GeneralMatrix(y));
    return {{y_io, MakeIo("z", GeneralMatrix(z))},
            {{"output",
              y_io.indexes,
              {weight, 1, y.rows(), kPdfs, end_to_end, {graph}},
              deriv_weights}}};
  }

  Wfst graph;
  bool end_to_end;
  float weight;
  Matrix y;
  Matrix z;
  Vector deriv_weights;
};

double PathSum(const Wfst& graph, int state, const DoubleMatrix& y, int t) {
  if (t == y.rows()) return std::exp(-double{graph.states[state].final_cost});
  double sum = 0;
  for (const Wfst::Arc& arc : graph.states[state].arcs) {
    sum += std::exp(y(t, arc.input - 1) - arc.cost) * PathSum(graph, arc.to, y, t + 1);
  }
  return sum;
}

// Before each frame and after the last, a path stays where it is or jumps anywhere.
double LeakyPathSum(const Wfst& graph, const Vector& initial, double leak, int state,
                    const DoubleMatrix& y, int t) {
  double sum = 0;
  for (int from = 0; from < Size(graph.states); ++from) {
    double onward = t == y.rows() ? 1 : 0;
    for (const Wfst::Arc& arc : graph.states[from].arcs) {
      if (t == y.rows()) break;
      onward += std::exp(y(t, arc.input - 1) - arc.cost) *
                LeakyPathSum(graph, initial, leak, arc.to, y, t + 1);
    }
    sum += ((from == state ? 1 : 0) + leak * initial[from]) * onward;
  }
  return sum;
}

template <class Function>
DoubleMatrix FiniteDifferences(DoubleMatrix y, const Function& function) {
  constexpr double kStep = 1e-5;
  const double value = function(y);
  return Tabulate(y.rows(), y.cols(), [&](int t, int pdf) {
    y(t, pdf) += kStep;
    const double above = function(y);
    y(t, pdf) -= kStep;
    return (above - value) / kStep;
  });
}

struct Result {
  Evaluation evaluation;
  // Per sequence.
  std::vector<Matrix> derivs;
  std::vector<Matrix> xent_derivs;
};

struct Setting {
  std::string device;
  int64_t target;  // On the CPU.
};

class ChainObjectiveOn : public testing::TestWithParam<Setting> {
 protected:
  ChainObjectiveOn() { hwy::SetSupportedTargetsForTest(GetParam().target); }
  void SetUp() override {
    if (backend_ == nullptr) GTEST_SKIP() << "there is no " << GetParam().device << " device";
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  // Longest first, which is the order of a merged minibatch.
  std::vector<Sequence> RandomSequences(const std::vector<int>& lengths, bool end_to_end,
                                        int states = 3) {
    std::vector<Sequence> sequences;
    for (const int frames : lengths) {
      Vector deriv_weights(frames);
      for (float& weight : deriv_weights) weight = random_.Uniform();
      sequences.push_back(
          {end_to_end ? LoopingGraph(random_, states) : LayeredGraph(random_, frames), end_to_end,
           frames % 2 == 0 ? 1 : 0.5F, RandomMatrix(random_, frames, kPdfs, 2),
           RandomMatrix(random_, frames, kPdfs), deriv_weights});
    }
    return sequences;
  }

  static ChainExample Merged(const std::vector<Sequence>& sequences) {
    std::vector<ChainExample> examples;
    examples.reserve(sequences.size());
    for (const Sequence& sequence : sequences) examples.push_back(sequence.AsExample());
    return MergeExamples(examples);
  }

  Result Evaluate(const ChainExample& example, Backend* backend = nullptr, uint64_t seed = 0) {
    Backend& device = backend != nullptr ? *backend : *backend_;
    const DeviceNetwork network({device}, PassThrough());
    ChainMinibatches maker(device, OutputDim(network.network(), "output"), denominator_, "den.fst",
                           options_);
    Minibatch minibatch = maker.Make(network.network(), example);
    minibatch.request.with_gradient = true;
    Computer computer(network);
    RunForward(computer, minibatch, {});
    Result result{minibatch.objectives.at(0)->Evaluate(computer, seed)()};
    const auto by_sequence = [&](int output) {
      const Matrix all = Download(device, computer.Output(output).deriv);
      std::vector<Vector> values(minibatch.sequences);
      for (int i = 0; const Index& index : minibatch.request.outputs[output].indexes) {
        const std::span<const float> row = all.Row(computer.Output(output).rows[i++]);
        values[index.n].insert(values[index.n].end(), row.begin(), row.end());
      }
      std::vector<Matrix> matrices;
      matrices.reserve(values.size());
      for (const Vector& rows : values) matrices.emplace_back(Size(rows) / kPdfs, kPdfs, rows);
      return matrices;
    };
    result.derivs = by_sequence(0);
    result.xent_derivs = by_sequence(1);
    return result;
  }

  [[nodiscard]] double LogDenominator(const DoubleMatrix& y) const {
    const Vector initial = InitialProbabilities(denominator_);
    double sum = 0;
    for (int state = 0; state < Size(initial); ++state) {
      sum += initial[state] * LeakyPathSum(denominator_, initial, options_.leak, state, y, 0);
    }
    return std::log(sum);
  }

  void ExpectTheSumsOverAllPaths(const std::vector<Sequence>& sequences) {
    const Result result = Evaluate(Merged(sequences));
    Score expected;
    double expected_xent = 0;
    for (int n = 0; n < Size(sequences); ++n) {
      const Sequence& s = sequences[n];
      const DoubleMatrix y(s.y);
      const DoubleMatrix cut =
          Tabulate(y.rows(), kPdfs, [&](int t, int k) { return std::clamp(y(t, k), -30.0, 30.0); });
      const auto numerator = [&](const DoubleMatrix& at) {
        return std::log(PathSum(s.graph, 0, at, 0));
      };
      const DoubleMatrix right = FiniteDifferences(y, numerator);
      const DoubleMatrix any =
          FiniteDifferences(cut, [&](const auto& at) { return LogDenominator(at); });
      expected += {s.weight * (numerator(y) - LogDenominator(cut)), 1.0 * s.weight * y.rows()};
      for (int i = 0; i < Size(y.values()); ++i) {
        expected.penalty -= 0.5 * s.weight * options_.l2 * std::pow(y.values()[i], 2);
        expected_xent += s.weight * right.values()[i] * s.z.values()[i];
      }
      EXPECT_TRUE(IsNear(result.derivs[n],
                         Tabulate(y.rows(), kPdfs,
                                  [&](int t, int k) {
                                    return s.deriv_weights[t] * s.weight *
                                           (right(t, k) - any(t, k) - options_.l2 * y(t, k));
                                  }),
                         2e-5));
      EXPECT_TRUE(IsNear(result.xent_derivs[n],
                         Tabulate(y.rows(), kPdfs,
                                  [&](int t, int k) {
                                    return s.deriv_weights[t] * s.weight * options_.xent *
                                           right(t, k);
                                  }),
                         2e-5));
    }
    const Score& score = result.evaluation.scores.at(0);
    EXPECT_EQ(result.evaluation.warning, "");
    EXPECT_EQ(score.weight, expected.weight);
    EXPECT_NEAR(score.Mean(), expected.Mean(), 1e-5 * std::max(1.0, std::abs(expected.Mean())));
    EXPECT_NEAR(score.penalty / expected.penalty, 1, 1e-5);
    EXPECT_NEAR(result.evaluation.scores.at(1).Mean(), expected_xent / expected.weight, 2e-5);
  }

  Backend* const backend_ = SharedBackend(GetParam().device);
  Random random_{3};
  Wfst denominator_ = LoopingGraph(random_, 3);
  ChainOptions options_{.leak = 0.1F, .xent = 0.25F, .l2 = 0.05F, .out_of_range = 0};
};

std::vector<Setting> Settings() {
  std::vector<Setting> settings;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets())
    settings.push_back({"cpu", target});
  for (const std::string_view family : kGpuFamilies) settings.push_back({std::string(family), 0});
  return settings;
}

INSTANTIATE_TEST_SUITE_P(EveryDevice, ChainObjectiveOn, testing::ValuesIn(Settings()),
                         [](const auto& test) {
                           const Setting& setting = test.param;
                           return setting.device == "cpu" ? hwy::TargetName(setting.target)
                                                          : setting.device;
                         });

TEST_P(ChainObjectiveOn, RegularSupervisionOfMixedLengths) {
  ExpectTheSumsOverAllPaths(RandomSequences({3, 3, 3, 2, 1, 1}, false));
}

TEST_P(ChainObjectiveOn, FlatStartSupervisionOfMixedLengths) {
  ExpectTheSumsOverAllPaths(RandomSequences({3, 2, 2, 1}, true));
}

// The lengths end on a checkpoint, just after one and just before one.
TEST_P(ChainObjectiveOn, CheckpointsChangeNoBitOfTheNumeratorWithMixedLengths) {
  const ChainExample example = Merged(RandomSequences({25, 21, 19, 3, 2, 1}, true, 40));
  const NumeratorGraph whole(example.outputs);
  const NumeratorGraph sparse(example.outputs, /*max_stored_values=*/0);
  const int frames = whole.frame_starts.back();
  std::vector<int> rows(frames);
  std::iota(rows.begin(), rows.end(), 0);
  GrowingBuffer row_buffer(*backend_, Access::kReadOnly);
  CuMatrix y(*backend_);
  y.Assign(RandomMatrix(random_, frames, kPdfs));
  const auto run = [&](const NumeratorGraph& graph) {
    CuMatrix totals(*backend_);
    CuMatrix posteriors(*backend_);
    Numerator numerator(*backend_);
    numerator.Run(graph, row_buffer.Assign(rows), y.view(), totals.Resize(graph.parts(), 1),
                  posteriors.Resize(frames, kPdfs));
    return std::pair(Download(*backend_, totals.view()), Download(*backend_, posteriors.view()));
  };
  EXPECT_LT(2 * sparse.values, whole.values);
  EXPECT_EQ(run(sparse), run(whole));
}

// Enough work that several groups run at once, and would meet in any scratch that they share.
TEST_P(ChainObjectiveOn, SequencesThatRunSideBySideRepeatToTheBit) {
  const ChainExample example = Merged(RandomSequences(std::vector(32, 60), true, 20));
  const Result first = Evaluate(example);
  for (int run = 0; run < 3; ++run) EXPECT_TRUE(Evaluate(example).derivs == first.derivs);
}

TEST(NumeratorGraph, StoresLittleOfALongTranscript) {
  constexpr int kFrames = 20000;
  constexpr int kStates = 10000;
  Random random(1);
  const std::vector<ChainOutput> outputs = {
      {"output", {}, {1, 1, kFrames, kPdfs, true, {LoopingGraph(random, kStates)}}}};
  EXPECT_LE(NumeratorGraph(outputs).values, 2 * std::ceil(std::sqrt(kFrames)) * kStates);
}

TEST_P(ChainObjectiveOn, OneSequenceWithAlmostNoLeak) {
  options_.leak = 1e-5F;
  ExpectTheSumsOverAllPaths(RandomSequences({4}, true));
}

TEST_P(ChainObjectiveOn, OnlyTheDenominatorCutsLargeOutputs) {
  for (const bool end_to_end : {false, true}) {
    std::vector<Sequence> sequences = RandomSequences({3, 3}, end_to_end);
    for (float& y : sequences[0].y.values()) y *= 30;
    ExpectTheSumsOverAllPaths(sequences);
  }
}

TEST_P(ChainObjectiveOn, HalfOfTheMinibatchesPullLargeOutputsBack) {
  std::vector<Sequence> sequences = RandomSequences({1}, true);
  sequences[0].y(0, 2) = -130;
  const float plain = Evaluate(Merged(sequences)).derivs[0](0, 2);
  options_.out_of_range = 0.01F;
  std::vector<float> pulls;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    pulls.push_back((Evaluate(Merged(sequences), backend_, seed).derivs[0](0, 2) - plain) /
                    sequences[0].deriv_weights[0]);
  }
  const auto none = testing::FloatNear(0, 1e-5);
  const auto double_strength = testing::FloatNear(2, 1e-4);
  EXPECT_THAT(pulls, testing::AllOf(testing::Each(testing::AnyOf(none, double_strength)),
                                    testing::Contains(none), testing::Contains(double_strength)));
}

TEST_P(ChainObjectiveOn, AGraphThatTiesItsSequencesTogetherStaysWhole) {
  const std::vector<Sequence> sequences = RandomSequences({2, 2}, false);
  ChainExample example = Merged(sequences);
  EXPECT_EQ(NumeratorGraph(example.outputs).parts(), 2);
  const double apart = Evaluate(example).evaluation.scores.at(0).total;

  const Wfst tied = example.outputs[0].supervision.graphs[0] = LayeredGraph(random_, 4);
  EXPECT_EQ(NumeratorGraph(example.outputs).parts(), 1);
  const DoubleMatrix y =
      Tabulate(4, kPdfs, [&](int t, int k) { return sequences[t / 2].y(t % 2, k); });
  double change = std::log(PathSum(tied, 0, y, 0));
  for (const Sequence& s : sequences) change -= std::log(PathSum(s.graph, 0, DoubleMatrix(s.y), 0));
  EXPECT_NEAR(Evaluate(example).evaluation.scores.at(0).total, apart + change, 2e-5);
}

TEST_P(ChainObjectiveOn, ATranscriptWithoutAPathSpoilsItsMinibatch) {
  std::vector<Sequence> sequences = RandomSequences({4, 2}, true, 6);
  sequences[1].graph = LayeredGraph(random_, 3);
  const Result result = Evaluate(Merged(sequences));
  EXPECT_THAT(result.evaluation.warning, testing::HasSubstr("sequence 1 has no path of 2 frames"));
  EXPECT_EQ(result.evaluation.scores.at(0).MeanWithPenalty(), -10);
  for (const auto& derivs : {result.derivs, result.xent_derivs}) {
    for (const Matrix& deriv : derivs) EXPECT_EQ(deriv, Matrix(deriv.rows(), kPdfs));
  }
}

TEST_P(ChainObjectiveOn, ADenominatorThatDiesLeavesTheL2TermAlone) {
  for (Wfst::State& state : denominator_.states) {
    for (Wfst::Arc& arc : state.arcs) arc.cost += 80;
  }
  std::vector<Sequence> sequences = RandomSequences({2}, false);
  Sequence& s = sequences[0];
  for (float& y : s.y.values()) y -= 40;
  const Result result = Evaluate(Merged(sequences));
  EXPECT_THAT(result.evaluation.warning, testing::HasSubstr("denominator"));
  EXPECT_EQ(result.evaluation.scores.at(0).Mean(), -10);
  EXPECT_TRUE(
      IsNear(result.derivs[0],
             Tabulate(2, kPdfs,
                      [&](int t, int k) { return -s.deriv_weights[t] * options_.l2 * s.y(t, k); }),
             1e-6));
}

// More states than a group has threads, or than one group takes alone; more sequences than a vector
// has lanes; and so many frames that unscaled probabilities would overflow.
TEST_P(ChainObjectiveOn, LargeMinibatchesEqualTheirSequencesOneAtATime) {
  for (const auto& [states, longest] : {std::pair(300, 120), {1100, 14}}) {
    denominator_ = LoopingGraph(random_, states);
    std::vector<int> lengths = {longest};
    for (int n = 0; n < 18; ++n) lengths.push_back(12 - n / 2);
    const std::vector<Sequence> sequences = RandomSequences(lengths, true, 280);
    const Result together = Evaluate(Merged(sequences), SharedBackend(GetParam().device, 3));
    Score sum;
    for (int n = 0; n < Size(sequences); ++n) {
      const Result alone = Evaluate(sequences[n].AsExample(), SharedBackend("cpu"));
      sum += alone.evaluation.scores.at(0);
      EXPECT_TRUE(IsNear(together.derivs[n], alone.derivs[0], 2e-5));
    }
    EXPECT_NEAR(together.evaluation.scores.at(0).MeanWithPenalty(), sum.MeanWithPenalty(), 1e-5);
  }
}

}  // namespace
}  // namespace jebena
