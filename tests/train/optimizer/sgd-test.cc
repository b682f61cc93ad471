// The update on flat buffers, against its definition for each component in double.
#include "train/optimizer/sgd.h"

#include <gtest/gtest.h>

#include <cmath>

#include "support/device-test.h"
#include "support/forwarding-backend.h"
#include "support/networks.h"

namespace jebena {
namespace {

// The layers span several chunks. The second has no max-change, and the third is frozen.
Network Layers(int count) {
  constexpr std::array kOptions = {"learning-rate=0.01 max-change=0.25 l2-regularize=0.5",
                                   "learning-rate=0.02", "learning-rate=0 l2-regularize=0.5"};
  std::string config = "input-node name=n0 dim=50\n";
  for (int i = 0; i < count; ++i) {
    config += fmt::format(
        "component name=c{0} type=LinearComponent input-dim=50 output-dim=50 {2}\n"
        "component-node name=n{1} component=c{0} input=n{0}\n",
        i, i + 1, kOptions[i % 3]);
  }
  return NetworkFrom(config + fmt::format("output-node name=output input=n{}", count));
}

double Norm(const DoubleMatrix& matrix) {
  double squares = 0;
  for (const double value : matrix.values()) squares += value * value;
  return std::sqrt(squares);
}

class SgdOn : public DeviceTest {};

INSTANTIATE_TEST_SUITE_P(EveryDevice, SgdOn, testing::Values("cpu", "opencl"), DeviceTest::Name);

TEST_P(SgdOn, FollowsL2MomentumAndBothLimitsAndDropsAStepThatIsNotFinite) {
  constexpr int kLayers = 3;
  constexpr double kMomentum = 0.5;
  constexpr double kLimit = 0.4;
  const DeviceNetwork network({*backend_}, Layers(kLayers));
  Sgd sgd(network, {kMomentum, kLimit});
  const auto weights_in = [&](const DeviceTensors& tensors, int c) {
    return tensors.parameters().Segment(c).front();
  };
  std::vector<DoubleMatrix> weights;
  weights.reserve(kLayers);
  std::vector velocities(kLayers, DoubleMatrix(50, 50));
  for (int c = 0; c < kLayers; ++c)
    weights.emplace_back(Download(*backend_, weights_in(network.tensors(), c)));

  Random random(1);
  for (const float size : {0.01F, 3.0F, std::nanf(""), 0.1F}) {
    const Gradient& gradient = sgd.BeginStep(Learning::kOn);
    std::vector<double> rates;
    double squares = 0;
    for (int c = 0; c < kLayers - 1; ++c) {
      const UpdateSettings& update = *network.component(c).update();
      const Matrix g = RandomMatrix(random, 50, 50, size);
      backend_->Upload(weights_in(gradient.tensors(), c), g.values());
      velocities[c] = Tabulate(50, 50, [&](int i, int j) {
        return kMomentum * velocities[c](i, j) + g(i, j) -
               2 * 3 * update.l2_regularize * weights[c](i, j);
      });
      double& rate = rates.emplace_back((1 - kMomentum) * update.learning_rate);
      if (update.max_change > 0) rate = std::min(rate, update.max_change / Norm(velocities[c]));
      squares += std::pow(rate * Norm(velocities[c]), 2);
    }
    sgd.Step({.l2_scale = 3});
    EXPECT_EQ(sgd.EndStep()(), !std::isnan(size));
    for (int c = 0; c < kLayers - 1; ++c) {
      if (std::isnan(size)) velocities[c] = DoubleMatrix(50, 50);
      const double rate =
          std::isnan(size) ? 0 : rates[c] * std::min(1.0, kLimit / std::sqrt(squares));
      weights[c] = Tabulate(
          50, 50, [&](int i, int j) { return weights[c](i, j) + rate * velocities[c](i, j); });
    }
    for (int c = 0; c < kLayers; ++c) {
      EXPECT_TRUE(IsNear(Download(*backend_, weights_in(network.tensors(), c)), weights[c],
                         c < kLayers - 1 ? 1e-6 : 0))
          << size << ", layer " << c;
    }
  }
}

TEST(Sgd, DropsTheWholeStepIfOneComponentsChangeOverflows) {
  Backend& backend = *SharedBackend("cpu");
  Network layers = Layers(2);
  layers.components[0].component->SetLearningRate(1e38F);
  const DeviceNetwork network({backend}, std::move(layers));
  const Matrix before = Download(backend, network.tensors().parameters().chunks());
  Sgd sgd(network, {});
  backend.Run(op::Fill(sgd.BeginStep(Learning::kOn).tensors().parameters().chunks(), 1));
  sgd.Step({});
  EXPECT_FALSE(sgd.EndStep()());
  EXPECT_EQ(Download(backend, network.tensors().parameters().chunks()), before);
}

TEST(Sgd, TrainedStatisticsKeepTheirMomentumInTheGradient) {
  Backend& backend = *SharedBackend("cpu");
  const DeviceNetwork network({backend}, NetworkFrom(R"(
      input-node name=input dim=3
      component name=gru type=OutputGruNonlinearityComponent cell-dim=1
      component-node name=gru component=gru input=input
      output-node name=output input=gru)"));
  Sgd sgd(network, {.momentum = 0.75});
  const CuSubMatrix gathered =
      sgd.BeginStep(Learning::kOn).tensors().statistics().Segment(0).front();
  backend.Run(op::Fill(gathered, 8));
  sgd.Step({});
  EXPECT_TRUE(sgd.EndStep()());
  EXPECT_EQ(Download(backend, network.tensors().statistics().Segment(0).front())(0, 0), 2);
  EXPECT_EQ(Download(backend, gathered)(0, 0), 6);
}

TEST(Sgd, TakesAsManyOperationsForAnyNumberOfLayers) {
  struct Counter final : ForwardingBackend {
    using ForwardingBackend::ForwardingBackend;
    void Launch(const op::Primitive& /*primitive*/) override { ++launches; }
    int launches = 0;
  };
  const auto launches_for = [](int layers) {
    Counter counter(*SharedBackend("cpu"));
    const DeviceNetwork network({counter}, Layers(layers));
    Sgd sgd(network, {0.5, 2});
    counter.launches = 0;
    sgd.Step({.l2_scale = 1});
    return counter.launches;
  };
  EXPECT_EQ(launches_for(30), launches_for(1));
  EXPECT_LE(launches_for(30), 12);
}

}  // namespace
}  // namespace jebena
