// Fused plans against unfused ones, on random stacks of the layers that fusion looks for.
#include <gtest/gtest.h>

#include <regex>

#include "nnet/components/tensors.h"
#include "nnet/plan/problems.h"
#include "support/device-test.h"

namespace jebena {
namespace {

constexpr int kDim = 20;
constexpr int kLayers = 5;

// Each layer lacks some parts, and some are read twice, which must keep them from being fused away.
std::string RandomStack(Random& random) {
  std::string config = fmt::format("input-node name=input dim={}\n", kDim);
  std::string top = "input";
  std::vector<std::string> nodes;  // Those of dimension kDim.
  int count = 0;
  const auto add = [&](const std::string& component, const std::string& input) {
    top = nodes.emplace_back(fmt::format("n{}", count++));
    config += fmt::format(
        "component name={0} type={1}\ncomponent-node name={0} component={0} input={2}\n", top,
        component, input);
  };
  const auto add_if = [&](bool is_wanted, std::string_view type, std::string_view options) {
    if (is_wanted) add(fmt::format("{}Component dim={} {}", type, kDim, options), std::string(top));
  };
  for (int layer = 0; layer < kLayers; ++layer) {
    const std::string below = top;
    const bool has_relu = random.Chance(0.85);
    const bool has_batch_norm = random.Chance(0.85);
    // Directly below batch-norm a bias has no gradient, and only rounding would be compared.
    const bool has_bias = has_relu || !has_batch_norm;
    const int bottleneck = random.Chance(0.5) ? kDim : 4;
    if (bottleneck < kDim) {
      add(fmt::format("TdnnComponent input-dim={} output-dim={} time-offsets=0,1 use-bias={}", kDim,
                      bottleneck, has_bias),
          below);
      nodes.pop_back();
    }
    add(fmt::format("TdnnComponent input-dim={} output-dim={} time-offsets=0,{} use-bias={}",
                    bottleneck, kDim, random.Integer(1, 3), has_bias),
        std::string(top));
    add_if(has_relu, "RectifiedLinear", "self-repair-scale=0.05 self-repair-lower-threshold=0.5");
    add_if(has_batch_norm, "BatchNorm",
           random.Chance(0.7)   ? ""
           : random.Chance(0.5) ? "block-dim=5"
                                : "test-mode=true");
    add_if(random.Chance(0.85), "GeneralDropout",
           random.Chance(0.8) ? "continuous=true dropout-proportion=0.2" : "time-period=4");
    const std::vector<std::string> sums = {
        fmt::format("Sum(Scale(0.66, {}), {})", below, top),
        fmt::format("Sum(Scale(0.66, {}), {})", below, top),
        fmt::format("Sum(Offset({}, 1), IfDefined(Offset({}, 0)))", below, top),
        fmt::format("Sum({}, Offset({}, 1))", top, nodes[random.Below(Size(nodes))]), top};
    add(fmt::format("NoOpComponent dim={}", kDim), sums[random.Below(Size(sums))]);
  }
  if (random.Chance(0.5)) add(fmt::format("LogSoftmaxComponent dim={}", kDim), std::string(top));
  return config + fmt::format("output-node name=output input={}\n", top);
}

// Its cells may share a component, lack a delay's loop, or have their input read by the output.
std::string RandomLstms(Random& random) {
  std::string config =
      "input-node name=input dim=20\ndim-range-node name=m0 input-node=input dim-offset=0 dim=20\n";
  const bool shares = random.Chance(0.2);
  for (int layer = 1; layer <= 2; ++layer) {
    const int delay = random.Integer(1, 3) * (random.Chance(0.7) ? -1 : 1);
    if (layer == 1 || !shares) {
      config += fmt::format(
          "component name=cell{} type=LstmNonlinearityComponent cell-dim=20 "
          "sigmoid-self-repair-threshold=0.3 self-repair-scale=0.05\n",
          layer);
    }
    config += fmt::format(
        R"(
        component name=gates{0} type=AffineComponent input-dim=40 output-dim=80
        component-node name=gates{0} component=gates{0} input=Append(m{1}, IfDefined(Offset(m{4}, {2})))
        component-node name=cell{0} component=cell{3} input=Append(gates{0}, IfDefined(Offset({5}, {2})))
        component name=kept{0} type=BackpropTruncationComponent dim=40
        component-node name=kept{0} component=kept{0} input=cell{0}
        dim-range-node name=c{0} input-node=kept{0} dim-offset=0 dim=20
        dim-range-node name=m{0} input-node=kept{0} dim-offset=20 dim=20
        dim-range-node name=gate{0} input-node=gates{0} dim-offset=20 dim=20
        )",
        layer, layer - 1, delay, shares ? 1 : layer, random.Chance(0.8) ? layer : layer - 1,
        random.Chance(0.8) ? fmt::format("c{}", layer) : fmt::format("m{}", layer - 1));
  }
  return config + fmt::format(R"(
      component name=top type=LogSoftmaxComponent dim=20
      component-node name=top component=top input={}
      output-node name=output input={})",
                              random.Chance(0.7) ? "m2" : "Sum(m2, gate1)",
                              random.Chance(0.7) ? "top" : "Sum(top, m1)");
}

// The output, then the gradient and the statistics of each component.
std::vector<Matrix> Results(Backend& backend, const Network& network, const Problem& problem,
                            uint64_t seed, Precision precision = Precision::kFloat) {
  const DeviceNetwork device({backend, precision}, network);
  Computer computer(device);
  Gradient gradient(device);
  std::vector<Matrix> results = {
      Forward(computer, problem, {.seed = seed, .store_statistics = true})};
  Backward(backend, computer, problem, gradient);
  for (int c = 0; c < device.num_components(); ++c) {
    for (const auto* list :
         {&gradient.tensors().parameters().Segment(c), &device.tensors().statistics().Segment(c)}) {
      for (const CuSubMatrix& tensor : *list) results.push_back(Download(backend, tensor));
    }
  }
  return results;
}

class FusionOn : public DeviceTest {};

TEST_P(FusionOn, ChangesNoResult) {
  for (int seed = 0; seed < (GetParam() == "cpu" ? 300 : GetParam() == "opencl" ? 40 : 6); ++seed) {
    Random random(seed);
    const bool is_recurrent = seed % 7 > 4;
    const std::string config = is_recurrent ? RandomLstms(random) : RandomStack(random);
    SCOPED_TRACE(config);
    const Network network = NetworkFrom(config, seed);
    const std::vector<int> lengths =
        seed % 2 == 0 ? std::vector{21, 21, 21} : std::vector{18, 27, 12};
    Request request{.inputs = {{"input", Frames(lengths, 0, 5 * kLayers)}},
                    .outputs = {{"output", Frames(lengths, 0, 0, 1 + seed % 3)}},
                    .with_gradient = true};
    request.outputs.front().has_sparse_deriv = random.Chance(0.5);
    if (seed % 5 == 0) request.min_deriv_time = 4;
    Problem problem = RandomProblem(random, network, request);
    const std::vector<Matrix> fused = Results(*backend_, network, problem, seed);
    problem.request.fuse = false;
    const std::vector<Matrix> unfused = Results(*backend_, network, problem, seed);
    for (int i = 0; i < Size(fused); ++i)
      ASSERT_TRUE(IsNear(fused[i], unfused[i], 2e-5)) << "result " << i;
  }
}

// A rounding may flip a ReLU, so single values can be far off, but not the whole.
TEST_P(FusionOn, StoringInBfloat16ChangesLittle) {
  for (int seed = 0; seed < (GetParam() == "cpu" ? 40 : 4); ++seed) {
    Random random(seed);
    // Batch-norm would magnify such a flip thirty times in a unit that is nearly always off.
    const Network network = NetworkFrom(
        std::regex_replace(RandomStack(random), std::regex("BatchNormComponent"), "$& epsilon=1"),
        seed);
    const std::vector<int> lengths = {60, 60, seed % 2 == 0 ? 60 : 31};
    const Problem problem = RandomProblem(
        random, network,
        {{{"input", Frames(lengths, 0, 5 * kLayers)}}, {{"output", Frames(lengths)}}, true});
    const std::vector<Matrix> exact = Results(*backend_, network, problem, seed);
    const std::vector<Matrix> rounded =
        Results(*backend_, network, problem, seed, Precision::kBfloat16);
    const auto error = [&](int first, int end) {
      double squares = 0;
      double errors = 0;
      for (int i = first; i < end; ++i) {
        for (size_t k = 0; k < exact[i].values().size(); ++k) {
          squares += std::pow(exact[i].values()[k], 2);
          errors += std::pow(exact[i].values()[k] - rounded[i].values()[k], 2);
        }
      }
      return std::sqrt(errors / squares);
    };
    EXPECT_GT(error(0, 1), 0) << seed;
    EXPECT_LT(error(0, 1), 0.03) << "the output, " << seed;
    EXPECT_LT(error(1, 3), 0.2) << "the first layer's gradient, " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(EveryDevice, FusionOn, testing::Values("cpu", "opencl", "cuda"),
                         DeviceTest::Name);

TEST(Fusion, SavesStepsAndMemoryInAFactorisedNetwork) {
  std::string config = "input-node name=n0 dim=64\n";
  for (int i = 1; i <= 12; ++i) {
    config += fmt::format(R"(
        component name=a{0} type=TdnnComponent input-dim=64 output-dim=64 time-offsets=0,1
        component-node name=a{0} component=a{0} input=n{1}
        component name=r{0} type=RectifiedLinearComponent dim=64
        component-node name=r{0} component=r{0} input=a{0}
        component name=b{0} type=BatchNormComponent dim=64
        component-node name=b{0} component=b{0} input=r{0}
        component name=d{0} type=GeneralDropoutComponent dim=64
        component-node name=d{0} component=d{0} input=b{0}
        component name=n{0} type=NoOpComponent dim=64
        component-node name=n{0} component=n{0} input=Sum(Scale(0.66, n{1}), d{0}))",
                          i, i - 1);
  }
  const Network network = NetworkFrom(config + "\noutput-node name=output input=n12");
  Request request{.inputs = {{"n0", Frames({50}, 0, 12)}},
                  .outputs = {{"output", Frames({50})}},
                  .with_gradient = true};
  const Plan fused = PlanFor(network, request);
  request.fuse = false;
  const Plan unfused = PlanFor(network, request);
  EXPECT_LT(fused.steps.size(), 0.75 * unfused.steps.size());
  EXPECT_LT(fused.arena_bytes, 0.8 * unfused.arena_bytes);
}

TEST(Fusion, LeavesALoopLittleMemoryBeyondWhatIsMadeForAllFrames) {
  const Network network = NetworkFrom(R"(
      input-node name=input dim=16
      component name=gates type=AffineComponent input-dim=80 output-dim=256
      component-node name=gates component=gates input=Append(input, IfDefined(Offset(m, -3)))
      component name=cell type=LstmNonlinearityComponent cell-dim=64
      component-node name=cell component=cell input=Append(gates, IfDefined(Offset(c, -3)))
      component name=kept type=BackpropTruncationComponent dim=128
      component-node name=kept component=kept input=cell
      dim-range-node name=c input-node=kept dim-offset=0 dim=64
      dim-range-node name=m input-node=kept dim-offset=64 dim=64
      output-node name=output input=m)");
  const auto floats_per_frame = [&](bool fuse, bool with_gradient = false) {
    const Request request{.inputs = {{"input", Frames({1000})}},
                          .outputs = {{"output", Frames({1000})}},
                          .with_gradient = with_gradient,
                          .fuse = fuse};
    return PlanFor(network, request).arena_bytes / int64_t{sizeof(float)} / 1000;
  };
  EXPECT_GT(floats_per_frame(false), 256 + 320 + 128 + 128);
  EXPECT_LT(floats_per_frame(true),
            320 + 128 + 16);  // The cell's input, and what the output reads.
  // The derivative of the cell's input lies on that input.
  EXPECT_LT(floats_per_frame(true, true), 2 * 320);
}

TEST(Fusion, GivesSparseLabelsNoMatrix) {
  const Network network = NetworkFrom(R"(
      input-node name=input dim=8
      component name=affine type=AffineComponent input-dim=8 output-dim=512
      component-node name=affine component=affine input=input
      component name=top type=LogSoftmaxComponent dim=512
      component-node name=top component=top input=affine
      output-node name=output input=top)");
  const Request request{.inputs = {{"input", Frames({100})}},
                        .outputs = {{"output", Frames({100}), {}, true}},
                        .with_gradient = true};
  EXPECT_LT(PlanFor(network, request).arena_bytes / sizeof(float) / 100, 512 + 32);
}

}  // namespace
}  // namespace jebena
