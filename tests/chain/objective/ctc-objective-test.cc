// Holds CTC equal to a sum over every sequence of outputs, and its derivative to finite
// differences.
#include "chain/objective/ctc-objective.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "chain/examples/chain-merge.h"
#include "support/device-test.h"
#include "support/networks.h"

namespace jebena {
namespace {

constexpr int kOutputs = 4;
constexpr int kBlank = 2;

struct Utterance {
  Matrix y;
  std::vector<int> labels;
};

double LogProbability(const DoubleMatrix& y, const std::vector<int>& labels) {
  double matching = 0;
  double all = 0;
  for (int path = 0; path < std::pow(kOutputs, y.rows()); ++path) {
    std::vector<int> said;
    double score = 0;
    for (int t = 0, rest = path, previous = kBlank; t < y.rows(); ++t, rest /= kOutputs) {
      const int output = rest % kOutputs;
      score += y(t, output);
      if (std::exchange(previous, output) != output && output != kBlank) said.push_back(output);
    }
    all += std::exp(score);
    matching += said == labels ? std::exp(score) : 0;
  }
  return std::log(matching / all);
}

class CtcObjectiveOn : public DeviceTest {
 protected:
  // Longest first. Fills `derivs_`.
  Evaluation Evaluate(const std::vector<Utterance>& utterances) {
    std::vector<ChainExample> examples;
    for (const auto& [y, labels] : utterances) {
      const ExampleIo input = MakeIo("input", GeneralMatrix(y));
      const Supervision supervision{1, 1, y.rows(), kOutputs, true, {CtcGraph(labels, kBlank)}};
      examples.push_back({{input}, {{"output", input.indexes, supervision}}});
      derivs_.emplace_back(y.rows(), kOutputs);
    }
    const ChainExample merged = MergeExamples(examples);
    const ChainTargets targets(merged.outputs);
    const DeviceNetwork network({*backend_}, NetworkFrom(R"(
        input-node name=input dim=4
        component name=offset type=PerElementOffsetComponent dim=4
        component-node name=offset component=offset input=input
        output-node name=output input=offset)"));
    Computer computer(network);
    Forward(computer, {{{{"input", merged.inputs[0].indexes}}, {{"output", targets.indexes}}, true},
                       {merged.inputs[0].values.ToDense()}});
    Numerator numerator(*backend_);
    Evaluation evaluation = CtcObjective(0, targets, numerator).Evaluate(computer, 0)();
    const Matrix all = Download(*backend_, computer.Output(0).deriv);
    for (int i = 0; const Index& index : targets.indexes)
      std::ranges::copy(all.Row(computer.Output(0).rows[i++]),
                        derivs_[index.n].Row(index.t).begin());
    return evaluation;
  }

  Utterance Say(int frames, std::vector<int> labels) {
    return {RandomMatrix(random_, frames, kOutputs, 3), std::move(labels)};
  }

  Random random_{5};
  std::vector<Matrix> derivs_;
};

INSTANTIATE_TEST_SUITE_P(EveryDevice, CtcObjectiveOn, testing::Values("cpu", "cuda", "opencl"),
                         DeviceTest::Name);

TEST_P(CtcObjectiveOn, IsTheSumOverAllPaths) {
  const std::vector utterances = {Say(6, {0, 0, 3}), Say(6, {1}),    Say(4, {3, 1, 3, 0}),
                                  Say(3, {}),        Say(3, {1, 1}), Say(1, {0})};
  const Evaluation evaluation = Evaluate(utterances);
  double total = 0;
  for (int n = 0; n < Size(utterances); ++n) {
    DoubleMatrix y(utterances[n].y);
    const double value = LogProbability(y, utterances[n].labels);
    total += value;
    const auto slope = [&](int t, int output) {
      constexpr double kStep = 1e-6;
      y(t, output) += kStep;
      const double above = LogProbability(y, utterances[n].labels);
      y(t, output) -= kStep;
      return (above - value) / kStep;
    };
    EXPECT_TRUE(IsNear(derivs_[n], Tabulate(y.rows(), kOutputs, slope), 2e-5)) << n;
  }
  EXPECT_EQ(evaluation.warning, "");
  EXPECT_NEAR(evaluation.scores.at(0).Mean(), total / 23, 1e-5);
}

TEST_P(CtcObjectiveOn, LeavesOutLabelsThatDoNotFit) {
  const std::vector utterances = {Say(4, {0}), Say(2, {1, 1})};
  const Evaluation evaluation = Evaluate(utterances);
  EXPECT_THAT(evaluation.warning, testing::HasSubstr("sequence 1 do not fit into its 2 frames"));
  EXPECT_NEAR(evaluation.scores.at(0).Mean(),
              LogProbability(DoubleMatrix(utterances[0].y), {0}) / 4, 1e-5);
  EXPECT_EQ(derivs_[1], Matrix(2, kOutputs));
}

// As a pretrained model is of the transcripts that it has yet to learn.
TEST_P(CtcObjectiveOn, SurvivesAModelThatIsSureOfOtherLabels) {
  Utterance utterance = Say(6, {0, 1, 3, 1});
  for (int t = 0; t < 6; ++t) utterance.y(t, kBlank) += 150;
  const double expected =
      LogProbability(Tabulate(6, kOutputs, [&](int t, int c) { return utterance.y(t, c) - 75.0; }),
                     utterance.labels);
  EXPECT_NEAR(Evaluate({utterance}).scores.at(0).Mean() * 6 / expected, 1, 1e-5);
}

}  // namespace
}  // namespace jebena
