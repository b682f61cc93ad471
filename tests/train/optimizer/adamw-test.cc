// AdamW on flat buffers, against the paper's algorithm in double.
#include "train/optimizer/adamw.h"

#include <gtest/gtest.h>

#include <cmath>

#include "support/device-test.h"
#include "support/networks.h"

namespace jebena {
namespace {

constexpr int kDim = 50;
constexpr std::array kRates = {0.01, 0.03, 0.0};

Network Layers() {
  std::string config = "input-node name=n0 dim=50\n";
  for (int i = 0; i < Size(kRates); ++i) {
    config += fmt::format(
        "component name=c{0} type=LinearComponent input-dim=50 output-dim=50 learning-rate={2}\n"
        "component-node name=n{1} component=c{0} input=n{0}\n",
        i, i + 1, kRates[i]);
  }
  return NetworkFrom(config + "output-node name=output input=n3");
}

struct PlainLayer {
  // The gradient is of what is maximised.
  void Step(const Matrix& gradient, double clipping, double rate, int step, const AdamwOptions& o) {
    weights = Tabulate(kDim, kDim, [&](int i, int j) {
      const double g = clipping * gradient(i, j);
      means(i, j) = std::lerp(g, means(i, j), o.beta1);
      squares(i, j) = std::lerp(g * g, squares(i, j), o.beta2);
      const double mean = means(i, j) / (1 - std::pow(o.beta1, step));
      const double root = std::sqrt(squares(i, j) / (1 - std::pow(o.beta2, step)));
      return weights(i, j) * (1 - rate * o.weight_decay) + rate * mean / (root + o.epsilon);
    });
  }

  DoubleMatrix weights;
  DoubleMatrix means{kDim, kDim};
  DoubleMatrix squares{kDim, kDim};
};

class AdamwOn : public DeviceTest {
 protected:
  static CuSubMatrix WeightsIn(const DeviceTensors& tensors, int c) {
    return tensors.parameters().Segment(c).front();
  }
};

INSTANTIATE_TEST_SUITE_P(EveryDevice, AdamwOn,
                         testing::Values("cpu", "decomposed", "cuda", "opencl"), DeviceTest::Name);

TEST_P(AdamwOn, FollowsTheAlgorithmWithClippingAndDropsAStepThatIsNotFinite) {
  constexpr AdamwOptions kOptions{0.8F, 0.95F, 1e-3F, 0.1F, 2};
  constexpr float kFactor = 0.5;
  const DeviceNetwork network({*backend_}, Layers());
  Adamw adamw(network, kOptions);
  std::vector<PlainLayer> layers(kRates.size());
  for (int c = 0; c < Size(layers); ++c)
    layers[c].weights = DoubleMatrix(Download(*backend_, WeightsIn(network.tensors(), c)));

  Random random(1);
  for (int step = 1; const float size : {0.01F, 3.0F, 0.001F, std::nanf(""), 0.1F, 0.02F}) {
    const Gradient& gradient = adamw.BeginStep(Learning::kOn);
    std::vector<Matrix> gradients;
    double squares = 0;
    for (int c = 0; c < 2; ++c) {
      const Matrix& g = gradients.emplace_back(RandomMatrix(random, kDim, kDim, size));
      backend_->Upload(WeightsIn(gradient.tensors(), c), g.values());
      for (const double value : g.values()) squares += value * value;
    }
    adamw.Step({.rate = kFactor});
    EXPECT_EQ(adamw.EndStep()(), !std::isnan(size));
    const double clipping = std::min(1.0, kOptions.max_gradient_norm / std::sqrt(squares));
    for (int c = 0; c < 2 && !std::isnan(size); ++c)
      layers[c].Step(gradients[c], clipping, kFactor * kRates[c], step, kOptions);
    for (int c = 0; c < Size(layers); ++c) {
      EXPECT_TRUE(IsNear(Download(*backend_, WeightsIn(network.tensors(), c)), layers[c].weights,
                         kRates[c] > 0 ? 1e-6 : 0))
          << "step " << step << ", layer " << c;
    }
    ++step;
  }
}

}  // namespace
}  // namespace jebena
