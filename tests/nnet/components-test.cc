// Checks that every type of component must pass. A new type needs only a line in kCases.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "cudamatrix/cpu/cpu-backend.h"
#include "nnet/components/registry.h"
#include "nnet/components/tensors.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"
#include "support/networks.h"

namespace jebena {
namespace {

struct Case {
  const char* type;
  const char* options;  // For an input of dim 6.
};

constexpr Case kCases[] = {
    {"Affine", "input-dim=6 output-dim=4 max-change=0.5 orthonormal-constraint=-1"},
    {"BatchNorm", "dim=6"},
    {"BatchNorm", "dim=6 block-dim=2 target-rms=0.5 epsilon=0.1"},
    {"BatchNorm", "dim=6 block-dim=3 target-rms=2 test-mode=true"},
    {"Dropout", "dim=6 dropout-proportion=0.3"},
    {"Dropout", "dim=6 dropout-proportion=0.3 dropout-per-frame=true"},
    {"Dropout", "dim=6 dropout-proportion=0.3 test-mode=true"},
    {"FixedAffine", "input-dim=6 output-dim=4"},
    {"GeneralDropout", "dim=6 dropout-proportion=0.3"},
    {"GeneralDropout", "dim=6 block-dim=3 time-period=2 dropout-proportion=0.2 continuous=true"},
    {"GeneralDropout", "dim=6 specaugment-max-proportion=0.6 specaugment-max-regions=2"},
    {"GeneralDropout", "dim=6 test-mode=true"},
    {"Linear", "input-dim=6 output-dim=4 rank-in=2 learning-rate-factor=2"},
    {"LogSoftmax", "dim=6"},
    {"NaturalGradientAffine", "input-dim=6 output-dim=4 l2-regularize=0.1 alpha=2"},
    {"NoOp", "dim=6"},
    {"Normalize", "dim=6 target-rms=0.5"},
    {"Normalize", "input-dim=6 block-dim=3 add-log-stddev=true"},
    {"RectifiedLinear", "dim=6 block-dim=3 self-repair-lower-threshold=0.1"},
    {"Sigmoid", "dim=6"},
    {"Softmax", "dim=6"},
    {"Tanh", "dim=6"},
    {"Tdnn", "input-dim=6 output-dim=4 time-offsets=2,-1,0"},
    {"Tdnn",
     "input-dim=6 output-dim=4 time-offsets=-2,0 use-bias=false use-natural-gradient=false"},
};

// The affine layer below turns the derivative of the component's input into one of parameters.
Network Around(std::string_view type, std::string_view options) {
  return NetworkFrom(fmt::format(R"(
      input-node name=input dim=3
      component name=below type=AffineComponent input-dim=3 output-dim=6
      component-node name=below component=below input=input
      component name=tested type={}Component {}
      component-node name=tested component=tested input=below
      output-node name=output input=tested)",
                                 type, options));
}

Problem ProblemFor(const Network& network, const std::vector<int>& lengths) {
  Random random(3);
  return RandomProblem(random, network,
                       {.inputs = {{"input", Frames(lengths, 2, 2)}},
                        .outputs = {{"output", Frames(lengths)}},
                        .with_gradient = true});
}

class EveryComponent : public testing::TestWithParam<Case> {
 protected:
  Matrix Output(const Network& network, const Problem& problem) {
    const DeviceNetwork device(*backend_, network);
    Computer computer(device);
    return Forward(computer, problem, {.seed = 5});
  }

  double Objective(const Problem& problem) {
    const Matrix output = Output(network_, problem);
    return std::inner_product(output.values().begin(), output.values().end(),
                              problem.output_deriv.values().begin(), 0.0);
  }

  DoubleMatrix FiniteDifferences(const HostTensor& tensor, const Problem& problem) {
    constexpr float kStep = 2e-3F;
    return Tabulate(tensor.rows, tensor.cols, [&](int row, int col) {
      float& value = tensor.values[row * tensor.cols + col];
      const float original = std::exchange(value, value + kStep);
      const double above = Objective(problem);
      value = original - kStep;
      const double below = Objective(problem);
      value = original;
      return (above - below) / (2 * kStep);
    });
  }

  const std::unique_ptr<Backend> backend_ = MakeCpuBackend(1);
  Network network_ = Around(GetParam().type, GetParam().options);
};

INSTANTIATE_TEST_SUITE_P(Registry, EveryComponent, testing::ValuesIn(kCases), [](const auto& test) {
  return fmt::format("{}{}", test.param.type, test.index);
});

TEST(Registry, EveryTypeHasACase) {
  std::set<std::string> tested;
  for (const Case& known : kCases) tested.insert(fmt::format("{}Component", known.type));
  EXPECT_THAT(ComponentTypes(), testing::UnorderedElementsAreArray(tested));
}

TEST_P(EveryComponent, BackwardEqualsFiniteDifferences) {
  for (const std::vector<int>& lengths : {std::vector{4, 4}, {5, 2, 3}}) {
    const Problem problem = ProblemFor(network_, lengths);
    const DeviceNetwork device(*backend_, network_);
    Computer computer(device);
    Gradient gradient(device);
    Forward(computer, problem, {.seed = 5});
    Backward(*backend_, computer, problem, gradient);
    for (int c = 0; c < device.num_components(); ++c) {
      auto found = gradient.tensors()[c].parameters.begin();
      for (const HostTensor& tensor :
           TensorsOf(*network_.components[c].component, Field::Role::kParameter)) {
        EXPECT_TRUE(
            IsNear(Download(*backend_, *found++), FiniteDifferences(tensor, problem), 2e-3));
      }
    }
    const Matrix below = Download(*backend_, gradient.tensors()[0].parameters.front());
    EXPECT_FALSE(IsNear(below, Matrix(6, 3), 0.05));  // Zero would be too easy to match.
  }
}

TEST_P(EveryComponent, SurvivesBeingStored) {
  ScratchFolder folder;
  const Problem problem = ProblemFor(network_, {4, 4});
  for (const Encoding encoding : {Encoding::kBinary, Encoding::kText}) {
    WriteModel(folder.Path("first"), network_, encoding);
    const Network copy = ReadModel(folder.Path("first"));
    WriteModel(folder.Path("second"), copy, encoding);
    EXPECT_EQ(folder.Read("second"), folder.Read("first"));
    EXPECT_EQ(DescribeNetwork(copy), DescribeNetwork(network_));
    EXPECT_TRUE(IsNear(Output(copy, problem), Output(network_, problem),
                       encoding == Encoding::kBinary ? 0 : 1e-5));
  }
}

// What a component multiplies ones by, for 200 sequences of 6 frames.
Matrix MaskOf(std::string_view component) {
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  const DeviceNetwork network(*backend, NetworkFrom(fmt::format(R"(
      input-node name=input dim=20
      component name=c type={} dim=20
      component-node name=c component=c input=input
      output-node name=output input=c)",
                                                                component)));
  Computer computer(network);
  const std::vector<Index> frames = Frames(std::vector(200, 6));
  return Forward(computer,
                 {{{{"input", frames}}, {{"output", frames}}}, {{1200, 20, Vector(24000, 1)}}});
}

double Mean(const Matrix& matrix) {
  return std::accumulate(matrix.values().begin(), matrix.values().end(), 0.0) /
         Size(matrix.values());
}

TEST(Dropout, ZeroesItsShareWithoutRescaling) {
  const Matrix mask = MaskOf("DropoutComponent dropout-proportion=0.3");
  EXPECT_THAT(mask.values(), testing::Each(testing::AnyOf(0, 1)));
  EXPECT_NEAR(Mean(mask), 0.7, 0.01);
  const Matrix frames = MaskOf("DropoutComponent dropout-proportion=0.3 dropout-per-frame=true");
  EXPECT_TRUE(IsNear(frames, Tabulate(1200, 20, [&](int r, int) { return frames(r, 0); }), 0));
  EXPECT_NEAR(Mean(frames), 0.7, 0.04);
}

TEST(GeneralDropout, SharesAMaskOfMeanOneAmongBlocksAndTheFramesOfAPeriod) {
  const Matrix mask =
      MaskOf("GeneralDropoutComponent dropout-proportion=0.2 block-dim=10 time-period=3");
  EXPECT_THAT(mask.values(), testing::Each(testing::AnyOf(0, 1.25F)));
  EXPECT_NEAR(Mean(mask), 1, 0.03);
  EXPECT_TRUE(
      IsNear(mask, Tabulate(1200, 20, [&](int r, int c) { return mask(r / 3 * 3, c % 10); }), 0));
  EXPECT_FALSE(
      IsNear(mask, Tabulate(1200, 20, [&](int r, int c) { return mask(r / 6 * 6, c); }), 0));

  const Matrix continuous =
      MaskOf("GeneralDropoutComponent dropout-proportion=0.2 continuous=true");
  const auto [least, most] =
      std::minmax_element(continuous.values().begin(), continuous.values().end());
  EXPECT_NEAR(*least, 0.6, 0.01);
  EXPECT_NEAR(*most, 1.4, 0.01);
}

TEST(GeneralDropout, SpecAugmentZeroesUpToItsProportion) {
  const Matrix mask =
      MaskOf("GeneralDropoutComponent specaugment-max-proportion=0.5 specaugment-max-regions=2");
  EXPECT_NEAR(Mean(mask), 0.75, 0.04);
  for (int row = 0; row < mask.rows(); ++row) EXPECT_GE(Mean(mask.Block(row, 1, 0, 20)), 0.5);
}

TEST(StoredStatistics, CountOnlyLiveRows) {
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  for (const char* type : {"Sigmoid", "Softmax", "BatchNorm"}) {
    const auto gathered = [&](const std::vector<Index>& frames) {
      const DeviceNetwork network(*backend, Around(type, "dim=6"));
      Computer computer(network);
      Random random(1);
      Forward(computer,
              RandomProblem(random, network.network(), {{{"input", frames}}, {{"output", frames}}}),
              {.store_statistics = true, .is_first_minibatch = true});
      DoubleVector sums;
      for (const Statistic& statistic : StatisticsOf(*network.Download().components[1].component)) {
        sums.insert(sums.end(), statistic.sums.begin(), statistic.sums.end());
      }
      return sums;
    };
    // The same ten rows, as three sequences and as one.
    const DoubleVector expected = gathered(Frames({10}));
    EXPECT_THAT(expected, testing::Contains(10));
    EXPECT_THAT(gathered(Frames({5, 2, 3})),
                testing::Pointwise(testing::DoubleNear(1e-4), expected));
  }
}

}  // namespace
}  // namespace jebena
