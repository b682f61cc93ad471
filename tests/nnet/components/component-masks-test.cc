// The distributions of the random components, and the switches that reach them.
#include <gmock/gmock.h>

#include <numeric>

#include "cudamatrix/cpu/cpu-backend.h"
#include "nnet/components/component-info.h"
#include "nnet/components/lone-component.h"
#include "nnet/network/edits.h"
#include "support/networks.h"

namespace jebena {
namespace {

// What a component multiplies ones by, for 200 sequences of 6 frames.
Matrix MaskOf(std::string_view component) {
  const std::unique_ptr<Backend> backend = MakeCpuBackend(1);
  const DeviceNetwork network({*backend}, NetworkFrom(fmt::format(R"(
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

Matrix DropoutMask(int dim, std::string_view options) {
  return LoneComponent(fmt::format("DropoutMaskComponent output-dim={} {}", dim, options), {0},
                       4000)
      .Forward({4000, dim});
}

TEST(DropoutMask, NeverDropsBothOfTheFirstTwoGates) {
  for (const int dim : {2, 3, 4}) {
    const Matrix mask = DropoutMask(dim, "dropout-proportion=0.4");
    EXPECT_THAT(mask.values(), testing::Each(testing::AnyOf(0, 1)));
    for (int col = 0; col < dim; ++col) EXPECT_NEAR(Mean(mask.Block(0, 4000, col, 1)), 0.6, 0.03);
    const auto both_dropped = [&](int a, int b) {
      return Mean(
          Matrix(Tabulate(4000, 1, [&](int r, int) { return mask(r, a) + mask(r, b) == 0; })));
    };
    EXPECT_NEAR(both_dropped(0, 1), dim == 4 ? 0.16 : 0, dim == 4 ? 0.03 : 0);
    if (dim > 2) {
      EXPECT_NEAR(both_dropped(0, 2), 0.16, 0.03);
    }
  }
}

TEST(DropoutMask, IsItsMeanInTestMode) {
  const Matrix continuous = DropoutMask(3, "dropout-proportion=0.2 continuous=true");
  EXPECT_NEAR(*std::min_element(continuous.values().begin(), continuous.values().end()), 0.6, 0.01);
  EXPECT_NEAR(Mean(continuous), 1, 0.01);
  EXPECT_EQ(DropoutMask(3, "continuous=true test-mode=true"), Filled(4000, 3, 1));
  EXPECT_EQ(DropoutMask(3, "dropout-proportion=0.25 test-mode=true"), Filled(4000, 3, 0.75));
  EXPECT_EQ(DropoutMask(3, "dropout-proportion=0"), Filled(4000, 3, 1));
}

TEST(SpecAugmentTimeMask, ZeroesRunsOfFramesInTheOrderOfTime) {
  constexpr int kFrames = 300;
  constexpr int kSequences = 200;
  std::vector<int> times(kFrames);  // The even ones first, as in a subsampled layer.
  for (int i = 0; i < kFrames; ++i) times[i] = 2 * i % kFrames + 2 * i / kFrames;
  LoneComponent masker("SpecAugmentTimeMaskComponent dim=2 time-mask-max-frames=4", times,
                       kSequences);
  const Matrix ones = Filled(kFrames * kSequences, 2, 1);
  const Matrix mask = masker.Forward(ones);
  EXPECT_EQ(masker.Backward(ones), mask);
  EXPECT_NEAR(Mean(mask.Block(0, kSequences, 0, 2)), 0.25, 0.1);  // At t = 0.
  EXPECT_NEAR(Mean(mask), 6.5 / (6.5 + 2.5), 0.01);               // By the runs' mean lengths.

  std::array<int, 2> longest{};
  for (int n = 0; n < kSequences; ++n) {
    const auto kept = [&](int t) {
      return mask((t / 2 + t % 2 * kFrames / 2) * kSequences + n, 1) == 1 ? 1 : 0;
    };
    for (int t = 0, run = 0; t < kFrames; ++t) {
      run = t > 0 && kept(t) == kept(t - 1) ? run + 1 : 1;
      longest[kept(t)] = std::max(longest[kept(t)], run);
    }
  }
  EXPECT_THAT(longest, testing::ElementsAre(4, 12));
}

TEST(DropoutSwitches, ReachTheRandomTypesAndNotTheMembersOfAComposite) {
  Network network = NetworkFrom(R"(
      input-node name=input dim=2
      output-node name=output input=input)");
  for (const char* line :
       {"DropoutComponent dim=2 dropout-proportion=0.5", "GeneralDropoutComponent dim=2",
        "DropoutMaskComponent output-dim=2", "SpecAugmentTimeMaskComponent dim=2",
        "CompositeComponent num-components=1 component1='type=BatchNormComponent dim=2'"}) {
    network.components.emplace_back(fmt::format("c{}", network.components.size()),
                                    Configured(line));
  }
  const auto which_have = [&](std::string_view text) {
    std::string marks;
    for (const NamedComponent& named : network.components) {
      marks += DescribeComponent(*named.component).find(text) == std::string::npos ? '-' : '+';
    }
    return marks;
  };
  SetBatchNormMode(network, Mode::kTest);
  EXPECT_EQ(which_have("test-mode=true"), "-----");
  ApplyEdits(network, "set-dropout-proportion proportion=0.125");
  EXPECT_EQ(which_have("proportion=0.125"), "+++--");
  SetDropoutMode(network, Mode::kTest);
  EXPECT_EQ(which_have("test-mode=true"), "++++-");
  ApplyEdits(network, "set-dropout-proportion proportion=0.25");  // They are frozen now.
  EXPECT_EQ(which_have("proportion=0.125"), "+++--");
}

}  // namespace
}  // namespace jebena
