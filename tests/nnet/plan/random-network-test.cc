// Holds the planner and the computer equal to the naive evaluator on random graphs.
#include "nnet/plan/random-network.h"

#include <gtest/gtest.h>

#include <numeric>

#include "nnet/components/tensors.h"
#include "nnet/plan/naive-evaluator.h"
#include "nnet/plan/problems.h"
#include "support/devices.h"

namespace jebena {
namespace {

constexpr int kGraphs = 150;
constexpr int kContext = 40;  // Enough for the deepest graph.

DoubleMatrix WithBias(const Matrix& weights, std::span<const float> bias) {
  return Tabulate(weights.rows(), weights.cols() + 1,
                  [&](int r, int c) { return c < weights.cols() ? weights(r, c) : bias[r]; });
}

double Dot(const DoubleMatrix& a, const DoubleMatrix& b) {
  return std::inner_product(a.values().begin(), a.values().end(), b.values().begin(), 0.0);
}

enum class Lengths { kEqual, kUnequal, kMasked };

// A random graph with random inputs. The request asks for every output that can be computed at a
// subsampled rate, so optional inputs run into the ends of each sequence.
struct Trial {
  Trial(int seed, Lengths kind, RandomNetwork::Coupling coupling)
      : random(seed), graph(random, coupling), network(NetworkFrom(graph.config, seed)) {
    std::vector<int> lengths(random.Integer(kind == Lengths::kEqual ? 1 : 2, 3),
                             random.Integer(1, kContext));
    for (size_t n = 1; kind != Lengths::kEqual && n < lengths.size(); ++n) {
      lengths[n] = lengths[n - 1] + random.Integer(1, 5);
    }
    random.Shuffle(lengths);
    std::vector<Index> frames = Frames(lengths, kContext / 4, kContext / 4);
    if (kind != Lengths::kEqual && random.Chance(0.3)) {
      frames.erase(frames.begin() + random.Below(Size(frames)));  // A hole.
    }
    random.Shuffle(frames);
    problem = RandomProblem(
        random, network,
        {.inputs = {{"input", frames}, {"ivector", Frames(std::vector(lengths.size(), 1))}},
         .outputs = {{"output"}},
         .with_gradient = true});

    if (kind == Lengths::kMasked) MaskSomeFrames();

    std::map<NaiveEvaluator::Place, NaiveEvaluator::Row> inputs;
    for (const int node : {0, 1}) {
      const Matrix& values = problem.inputs[node];
      for (int row = 0; row < values.rows(); ++row) {
        NaiveEvaluator::Row& known = inputs[{node, problem.request.inputs[node].indexes[row]}];
        if (!std::isnan(values(row, 0)))
          known.assign(values.Row(row).begin(), values.Row(row).end());
      }
    }
    naive.emplace(graph, std::move(inputs));
    for (const Index& index : Frames(lengths, 12, 12, random.Integer(1, 4))) {
      (naive->FlagOf({Size(graph.nodes) - 1, index}) == NaiveEvaluator::Flag::kAbsent ? impossible
                                                                                      : outputs())
          .push_back(index);
    }
    random.Shuffle(outputs());
    problem.output_deriv = RandomMatrix(random, Size(outputs()), graph.nodes.back().dim);
    for (const NamedComponent& named : network.components) {
      const std::vector<HostTensor> tensors = TensorsOf(*named.component, Field::Role::kParameter);
      if (tensors.empty()) continue;
      const HostTensor& weights = tensors.front();
      parameters[named.name] =
          WithBias({weights.rows, weights.cols, {weights.values.begin(), weights.values.end()}},
                   tensors.back().values);
    }
  }

  std::vector<Index>& outputs() { return problem.request.outputs.front().indexes; }

  // A few frames, and now and then a whole sequence. They hold NaN.
  void MaskSomeFrames() {
    NodeIndexes& input = problem.request.inputs.front();
    const int silent = random.Integer(0, 9);
    for (const Index& index : input.indexes) {
      input.mask.push_back(index.n != silent && random.Chance(0.92));
      if (input.mask.back()) continue;
      std::fill_n(problem.inputs.front().Row(Size(input.mask) - 1).begin(), 3, std::nanf(""));
    }
  }

  // The objective's derivative along `direction` in one component's parameters.
  double FiniteDifference(const std::string& component, const DoubleMatrix& direction) {
    constexpr double kStep = 1e-6;
    const auto objective = [&](double step) {
      NaiveEvaluator::Parameters moved = parameters;
      auto change = direction.values().begin();
      for (double& value : moved[component].values()) value += step * *change++;
      return Dot(naive->Evaluate(outputs(), moved), DoubleMatrix(problem.output_deriv));
    };
    return (objective(kStep) - objective(-kStep)) / (2 * kStep);
  }

  Random random;
  RandomNetwork graph;
  Network network;
  Problem problem;
  std::vector<Index> impossible;
  NaiveEvaluator::Parameters parameters;
  std::optional<NaiveEvaluator> naive;
};

class RandomNetworks : public testing::TestWithParam<Lengths> {
 protected:
  // Calls `check(trial, network, computer)` for each graph that has a computable output.
  template <class Check>
  void ForEachTrial(Check check) {
    int usable = 0;
    for (int seed = 0; seed < graphs_ && !HasFailure(); ++seed) {
      Trial trial(seed, GetParam(), coupling_);
      if (trial.outputs().empty()) continue;
      ++usable;
      SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, trial.graph.config));
      const DeviceNetwork network({*backend_}, trial.network);
      Computer computer(network);
      check(trial, network, computer);
    }
    EXPECT_TRUE(HasFailure() || usable > graphs_ * 9 / 10) << usable;
  }

  // The first output, and then the gradient's tensors.
  std::vector<Matrix> Results(const DeviceNetwork& network, Computer& computer,
                              std::span<const Problem> problems) {
    Gradient gradient(network);
    Vector outputs;
    for (const Problem& problem : problems) {
      const Matrix output = Forward(computer, problem);
      outputs.insert(outputs.end(), output.values().begin(), output.values().end());
      Backward(*backend_, computer, problem, gradient);
    }
    std::vector<Matrix> results = {{1, Size(outputs), outputs}};
    for (int c = 0; c < network.num_components(); ++c) {
      for (const CuSubMatrix& tensor : gradient.tensors().parameters().Segment(c))
        results.push_back(Download(*backend_, tensor));
    }
    return results;
  }

  void ExpectTheLaw();

  Backend* backend_ = SharedBackend("cpu");
  int graphs_ = kGraphs;
  RandomNetwork::Coupling coupling_ = RandomNetwork::Coupling::kWithBatchNorm;
};

INSTANTIATE_TEST_SUITE_P(Planner, RandomNetworks,
                         testing::Values(Lengths::kEqual, Lengths::kUnequal, Lengths::kMasked),
                         [](const auto& test) {
                           return test.param == Lengths::kEqual     ? "Equal"
                                  : test.param == Lengths::kUnequal ? "Unequal"
                                                                    : "Masked";
                         });

// The arena is first filled with NaN through the inputs, so a step that reads too early shows.
void SoilArena(Computer& computer, Problem problem) {
  for (Matrix& input : problem.inputs) {
    for (float& value : input.values()) value = std::nanf("");
  }
  Forward(computer, problem);
}

TEST_P(RandomNetworks, OutputsEqualRowByRowEvaluation) {
  ForEachTrial([](Trial& trial, const DeviceNetwork&, Computer& computer) {
    const DoubleMatrix expected = trial.naive->Evaluate(trial.outputs(), trial.parameters);
    for (const bool with_gradient : {false, true}) {
      trial.problem.request.with_gradient = with_gradient;
      SoilArena(computer, trial.problem);
      EXPECT_TRUE(IsNear(Forward(computer, trial.problem), expected, 2e-5));
    }
  });
}

TEST_P(RandomNetworks, GradientsEqualFiniteDifferences) {
  ForEachTrial([&](Trial& trial, const DeviceNetwork& network, Computer& computer) {
    Gradient gradient(network);
    SoilArena(computer, trial.problem);
    Forward(computer, trial.problem);
    Backward(*backend_, computer, trial.problem, gradient);
    for (const auto& [name, values] : trial.parameters) {
      const int component = network.network().FindComponent(name);
      const std::vector<CuSubMatrix>& tensors = gradient.tensors().parameters().Segment(component);
      const DoubleMatrix found = WithBias(Download(*backend_, tensors.front()),
                                          Download(*backend_, tensors.back()).values());
      const DoubleMatrix direction(RandomMatrix(trial.random, values.rows(), values.cols()));
      const bool frozen = network.component(component).update()->learning_rate == 0;
      EXPECT_NEAR(Dot(found, direction), frozen ? 0 : trial.FiniteDifference(name, direction),
                  1e-4 * (1 + std::sqrt(Dot(found, found))))
          << name;
    }
  });
}

// A padded, masked minibatch equals its sequences one at a time, and no bit of it depends on what
// its padded rows hold.
void RandomNetworks::ExpectTheLaw() {
  coupling_ = RandomNetwork::Coupling::kNone;
  ForEachTrial([&](Trial& trial, const DeviceNetwork& network, Computer& computer) {
    std::sort(trial.outputs().begin(), trial.outputs().end());
    std::vector<Problem> sequences;
    for (const Index& index : trial.problem.request.inputs.back().indexes)
      sequences.push_back(Alone(trial.problem, index.n));
    const std::vector<Matrix> expected = Results(network, computer, sequences);
    SoilArena(computer, trial.problem);
    const std::vector<Matrix> found = Results(network, computer, {&trial.problem, 1});
    for (size_t i = 0; i < found.size(); ++i) EXPECT_TRUE(IsNear(found[i], expected[i], 2e-5)) << i;

    for (float& value : trial.problem.inputs.front().values()) {
      if (std::isnan(value))
        value = trial.random.Chance(0.5) ? 7 : std::numeric_limits<float>::infinity();
    }
    EXPECT_EQ(Results(network, computer, {&trial.problem, 1}), found);
  });
}

TEST_P(RandomNetworks, AMinibatchEqualsItsSequencesOneAtATime) { ExpectTheLaw(); }

TEST_P(RandomNetworks, RematerializingChangesNothing) {
  ForEachTrial([&](Trial& trial, const DeviceNetwork& network, Computer& computer) {
    const std::vector<Matrix> expected = Results(network, computer, {&trial.problem, 1});
    trial.problem.request.rematerializes = true;
    SoilArena(computer, trial.problem);
    const std::vector<Matrix> found = Results(network, computer, {&trial.problem, 1});
    for (size_t i = 0; i < found.size(); ++i) EXPECT_TRUE(IsNear(found[i], expected[i], 1e-6)) << i;
  });
}

class RandomGraphsOnGpu : public RandomNetworks {
 protected:
  void ExpectTheLawOn(const std::string& device) {
    backend_ = SharedBackend(device);
    if (backend_ == nullptr) GTEST_SKIP() << "there is no " << device << " device";
    graphs_ = kGraphs / 10;
    ExpectTheLaw();
  }
};
INSTANTIATE_TEST_SUITE_P(Planner, RandomGraphsOnGpu, testing::Values(Lengths::kMasked));

TEST_P(RandomGraphsOnGpu, TheSameHoldsOnCuda) { ExpectTheLawOn("cuda"); }
TEST_P(RandomGraphsOnGpu, TheSameHoldsOnOpencl) { ExpectTheLawOn("opencl"); }

TEST_P(RandomNetworks, AnOutputThatCannotBeComputedIsRefused) {
  int refusals = 0;
  ForEachTrial([&](Trial& trial, const DeviceNetwork&, Computer& computer) {
    if (trial.impossible.empty()) return;
    trial.outputs().push_back(trial.impossible[trial.random.Below(Size(trial.impossible))]);
    EXPECT_THROW(computer.Prepare(trial.problem.request), Error);
    ++refusals;
  });
  EXPECT_GT(refusals, kGraphs / 2);
}

}  // namespace
}  // namespace jebena
