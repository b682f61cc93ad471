// Networks whose components see whole sequences: minibatches, masks and rematerialisation.
#include <gtest/gtest.h>

#include "nnet/components/tensors.h"
#include "nnet/plan/problems.h"
#include "nnet/xconfig/xconfig.h"
#include "support/device-test.h"

namespace jebena {
namespace {

constexpr int kDim = 8;

// Its values are far from those of a new layer, which does little.
Network Encoder(std::string_view layer, int count, std::string_view below = "") {
  std::string xconfig = fmt::format("input name=input dim={}\n{}\n", kDim, below);
  for (int i = 0; i < count; ++i) xconfig += fmt::format("{} name=layer{} num-heads=2\n", layer, i);
  ScratchFolder folder;
  Network network;
  ApplyConfigOrXconfig(network, folder.Write("xconfig", xconfig + "output name=output"), 1);
  Random random(2);
  for (const NamedComponent& named : network.components) {
    for (const HostTensor& tensor : TensorsOf(*named.component, Field::Role::kParameter)) {
      for (float& value : tensor.values) value += 0.2F * random.Gaussian();
    }
  }
  return network;
}

Problem ProblemFor(const Network& network, const std::vector<int>& lengths, int step = 1) {
  Random random(3);
  return RandomProblem(random, network,
                       {.inputs = {{"input", Frames(lengths)}},
                        .outputs = {{"output", Frames(lengths, 0, 0, step)}},
                        .with_gradient = true});
}

struct Results {
  Matrix outputs;
  Matrix gradient;
  int64_t arena_bytes;
};

class WholeSequencesOn : public DeviceTest {
 protected:
  Results Compute(const Network& network, const std::vector<Problem>& problems) {
    const DeviceNetwork device({*backend_}, network);
    Computer computer(device);
    Gradient gradient(device);
    Vector outputs;
    for (const Problem& problem : problems) {
      const Matrix output = Forward(computer, problem, {.seed = 4});
      outputs.insert(outputs.end(), output.values().begin(), output.values().end());
      Backward(*backend_, computer, problem, gradient);
    }
    return {{Size(outputs) / kDim, kDim, outputs},
            Download(*backend_, gradient.tensors().parameters().chunks()),
            computer.plans().current().plan().arena_bytes};
  }
};

INSTANTIATE_TEST_SUITE_P(EveryDevice, WholeSequencesOn, testing::Values("cpu", "cuda", "opencl"),
                         DeviceTest::Name);

TEST_P(WholeSequencesOn, AMinibatchEqualsItsSequencesOneAtATime) {
  for (const auto& [layer, step] : {std::pair("transformer-layer norm-first=false", 1),
                                    {"conformer-layer positions=relative max-distance=3", 1},
                                    {"conformer-layer num-left-inputs=4 time-stride=3", 3}}) {
    const Network network = Encoder(layer, 2);
    const Problem problem = ProblemFor(network, {70, 1, 23}, step);
    const Results together = Compute(network, {problem});
    const Results apart =
        Compute(network, {Alone(problem, 0), Alone(problem, 1), Alone(problem, 2)});
    EXPECT_TRUE(IsNear(together.outputs, apart.outputs, 2e-5)) << layer;
    EXPECT_TRUE(IsNear(together.gradient, apart.gradient, 2e-5)) << layer;
  }
}

TEST_P(WholeSequencesOn, MaskedFramesAtTheEndAreAsIfAbsent) {
  const Network network = Encoder("conformer-layer", 2);
  const Problem whole = ProblemFor(network, {20});
  Problem masked = whole;
  for (int t = 0; t < 20; ++t) masked.request.inputs[0].mask.push_back(t < 13);
  for (int t = 13; t < 20; ++t) std::ranges::fill(masked.inputs[0].Row(t), std::nanf(""));
  Problem shorter = ProblemFor(network, {13});
  shorter.inputs[0] = whole.inputs[0].Block(0, 13, 0, kDim);
  shorter.output_deriv = whole.output_deriv.Block(0, 13, 0, kDim);
  const Results found = Compute(network, {masked});
  const Results expected = Compute(network, {shorter});
  EXPECT_TRUE(IsNear(found.outputs.Block(0, 13, 0, kDim), expected.outputs, 2e-5));
  EXPECT_TRUE(IsNear(found.gradient, expected.gradient, 2e-5));
}

TEST_P(WholeSequencesOn, AMaskedFrameKeepsItsPlaceAndIsNotSeen) {
  const Network network = Encoder("transformer-layer num-left-inputs=1 num-right-inputs=1", 1);
  Problem problem = ProblemFor(network, {9});
  const Matrix plain = Compute(network, {problem}).outputs;
  for (int t = 0; t < 9; ++t) problem.request.inputs[0].mask.push_back(t != 4);
  std::ranges::fill(problem.inputs[0].Row(4), std::nanf(""));
  const Matrix masked = Compute(network, {problem}).outputs;
  Problem start = ProblemFor(network, {4});
  start.inputs[0] = problem.inputs[0].Block(0, 4, 0, kDim);
  EXPECT_TRUE(IsNear(masked.Block(0, 4, 0, kDim), Compute(network, {start}).outputs, 2e-5));
  EXPECT_TRUE(IsNear(masked.Block(6, 3, 0, kDim), plain.Block(6, 3, 0, kDim), 2e-5));
}

TEST_P(WholeSequencesOn, RematerializingSavesMemoryAndChangesNothing) {
  const Network network =
      Encoder("conformer-layer dropout-proportion=0.2", 6,
              "relu-batchnorm-layer name=tdnn dim=8\nfast-lstm-layer name=lstm");
  Problem problem = ProblemFor(network, {12, 7});
  const Results stored = Compute(network, {problem});
  problem.request.rematerializes = true;
  const Results again = Compute(network, {problem});
  EXPECT_TRUE(IsNear(again.outputs, stored.outputs, 1e-6));
  EXPECT_TRUE(IsNear(again.gradient, stored.gradient, 1e-6));
  EXPECT_LT(again.arena_bytes, stored.arena_bytes / 2);
}

}  // namespace
}  // namespace jebena
