// Checks that every type of component must pass.
#include <gmock/gmock.h>

#include <numeric>
#include <regex>
#include <set>

#include "base/text.h"
#include "cudamatrix/cpu/cpu-backend.h"
#include "nnet/components/component-cases.h"
#include "nnet/components/registry.h"
#include "nnet/components/tensors.h"
#include "nnet/model/model-info.h"
#include "nnet/model/raw-model.h"
#include "support/devices.h"
#include "support/networks.h"

namespace jebena {
namespace {

Network Around(const Case& tested) { return NetworkFrom(ConfigAround(tested)); }

Problem ProblemFor(const Network& network, const std::vector<int>& lengths) {
  Random random(3);
  return RandomProblem(random, network,
                       {.inputs = {{"input", Frames(lengths, 2, 2)}},
                        .outputs = {{"output", Frames(lengths)}},
                        .with_gradient = true});
}

// All that a forward and a backward pass give: the output, the gradient and the statistics.
std::vector<Matrix> Results(Backend& backend, const Network& network, const Problem& problem,
                            uint64_t seed) {
  const DeviceNetwork device({backend}, network);
  Computer computer(device);
  Gradient gradient(device);
  std::vector results = {Forward(
      computer, problem, {.seed = seed, .store_statistics = true, .is_first_minibatch = true})};
  Backward(backend, computer, problem, gradient);
  for (int c = 0; c < device.num_components(); ++c) {
    for (const auto* list :
         {&gradient.tensors().parameters().Segment(c), &gradient.tensors().statistics().Segment(c),
          &device.tensors().statistics().Segment(c)}) {
      for (const CuSubMatrix& tensor : *list) results.push_back(Download(backend, tensor));
    }
  }
  return results;
}

testing::AssertionResult AreNear(const std::vector<Matrix>& found,
                                 const std::vector<Matrix>& expected) {
  for (size_t i = 0; i < expected.size(); ++i) {
    if (auto near = IsNear(found.at(i), expected[i], 2e-5); !near)
      return near << " in result " << i;
  }
  return testing::AssertionSuccess();
}

std::string Stored(const Network& network) {
  ScratchFolder folder;
  WriteModel(folder.Path("model"), network, Encoding::kText);
  return folder.Read("model");
}

class EveryComponent : public testing::TestWithParam<Case> {
 protected:
  Matrix Output(const Network& network, const Problem& problem) {
    const DeviceNetwork device({*backend_}, network);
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
  Network network_ = Around(GetParam());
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
    const DeviceNetwork device({*backend_}, network_);
    Computer computer(device);
    Gradient gradient(device);
    Forward(computer, problem, {.seed = 5});
    Backward(*backend_, computer, problem, gradient);
    for (int c = 0; c < device.num_components(); ++c) {
      auto found = gradient.tensors().parameters().Segment(c).begin();
      for (const HostTensor& tensor :
           TensorsOf(*network_.components[c].component, Field::Role::kParameter)) {
        EXPECT_TRUE(
            IsNear(Download(*backend_, *found++), FiniteDifferences(tensor, problem), 2e-3));
      }
    }
    const Matrix below = Download(*backend_, gradient.tensors().parameters().Segment(0).front());
    // Zero would be too easy to match.
    EXPECT_EQ(bool{IsNear(below, Matrix(below.rows(), 3), 0.05)}, GetParam().is_flat);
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

TEST_P(EveryComponent, GivesTheSameOnEveryDevice) {
  for (const std::string_view family : kGpuFamilies) {
    Backend* gpu = SharedBackend(std::string(family));
    if (gpu == nullptr) continue;
    for (const std::vector<int>& lengths : {std::vector{4, 4}, {5, 2, 3}}) {
      const Problem problem = ProblemFor(network_, lengths);
      EXPECT_TRUE(AreNear(Results(*gpu, network_, problem, lengths.size()),
                          Results(*backend_, network_, problem, lengths.size())))
          << family;
    }
  }
}

TEST_P(EveryComponent, ScalesAndAddsAllThatIsTrained) {
  const auto parameters = [](Network network) {
    Vector all;
    for (const HostTensor& tensor :
         TensorsOf(*network.components[1].component, Field::Role::kParameter)) {
      all.insert(all.end(), tensor.values.begin(), tensor.values.end());
    }
    return all;
  };
  Network sum = network_;
  Scale(sum, 0.5);
  AddScaled(sum, network_, 1.5);
  Vector doubled = parameters(network_);
  EXPECT_EQ(!doubled.empty(), network_.components[1].component->update().has_value());
  for (float& value : doubled) value *= 2;
  EXPECT_THAT(parameters(sum), testing::Pointwise(testing::FloatEq(), doubled));
}

TEST_P(EveryComponent, HasItsOptionsAndTheirDefaultsInItsHelp) {
  const Component& component = *network_.components[1].component;
  const std::string reference = AllOptionsOf(component) + ' ';
  std::set<std::string> documented;
  std::string with_defaults = GetParam().options;
  static const std::regex kOption("([a-z][-a-z0-9]*)(=([-.0-9e]+|true|false|zyx) )?");
  for (std::sregex_iterator match(reference.begin(), reference.end(), kOption), end; match != end;
       ++match) {
    documented.insert(match->str(1));
    // Of a repeated option the first counts.
    if ((*match)[3].matched) with_defaults += fmt::format(" {}={}", match->str(1), match->str(3));
  }
  Case explicit_case = GetParam();
  explicit_case.options = with_defaults.c_str();
  EXPECT_EQ(Stored(Around(explicit_case)), Stored(network_));

  component.VisitFields([&](const Field& field) {
    const bool is_common = field.token.starts_with("LearningRate") || field.token == "MaxChange" ||
                           field.token == "L2Regularize";
    if (field.option.empty() || is_common) return;
    EXPECT_THAT(documented, testing::Contains(field.option));
  });
}

TEST(StoredStatistics, CountOnlyValidRows) {
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  for (const Case& tested : std::vector<Case>{
           {"BackpropTruncation", "dim=6 clipping-threshold=2 zeroing-interval=1"},
           {"BatchNorm", "dim=6"},
           {"ClipGradient", "dim=6 clipping-threshold=2 norm-based-clipping=true"},
           {"GruNonlinearity", "cell-dim=2 self-repair-threshold=1 self-repair-scale=0.1", 8},
           {"LstmNonlinearity", "cell-dim=2 self-repair-scale=0.1", 10},
           {"OutputGruNonlinearity", "cell-dim=2 self-repair-threshold=1 self-repair-scale=0.1"},
           {"Sigmoid", "dim=6"},
           {"Softmax", "dim=6"}}) {
    const Network network = Around(tested);
    bool has_counted = false;
    for (uint64_t seed = 0; seed < 6; ++seed) {  // Some gather only now and then.
      const auto results = [&](const std::vector<Index>& frames) {
        Random random(1);
        const Request request{{{"input", frames}}, {{"output", frames}}, true};
        return Results(*backend, network, RandomProblem(random, network, request), seed);
      };
      // The same ten rows, as three sequences and as one.
      const std::vector<Matrix> expected = results(Frames({10}));
      EXPECT_TRUE(AreNear(results(Frames({5, 2, 3})), expected)) << tested.type;
      has_counted |= std::count(expected.begin(), expected.end(), Matrix(1, 1, {10})) > 0;
    }
    EXPECT_TRUE(has_counted) << tested.type;
  }
}

}  // namespace
}  // namespace jebena
