// A seeded training run is the same on every device, dropout included.
#include "support/devices.h"

#include <gtest/gtest.h>

#include "support/networks.h"
#include "train/trainer.h"

namespace jebena {
namespace {

constexpr std::string_view kConfig = R"(
    input-node name=input dim=6
    component name=a type=NaturalGradientAffineComponent input-dim=12 output-dim=20 rank-in=4 rank-out=4 max-change=0.1
    component-node name=a component=a input=Append(Offset(input, -1), Round(input, 2))
    component name=tanh type=TanhComponent dim=20 self-repair-scale=0.001
    component-node name=tanh component=tanh input=a
    component name=norm type=BatchNormComponent dim=20
    component-node name=norm component=norm input=tanh
    component name=drop type=DropoutComponent dim=20 dropout-proportion=0.2
    component-node name=drop component=drop input=norm
    component name=b type=TdnnComponent input-dim=20 output-dim=5 time-offsets=-1,0 rank-in=4 orthonormal-constraint=-1 l2-regularize=0.1
    component-node name=b component=b input=Sum(Scale(0.5, norm), drop)
    component name=softmax type=LogSoftmaxComponent dim=5
    component-node name=softmax component=softmax input=b
    output-node name=output input=softmax)";

Network TrainedOn(Backend& backend) {
  Trainer trainer({backend}, NetworkFrom(kConfig), {.momentum = 0.5, .srand = 3});
  Random random(1);
  for (int step = 0; step < 8; ++step) {
    const std::vector<int> lengths = {30, step % 2 == 0 ? 30 : 17};
    const std::vector<Index> inputs = Frames(lengths, 2);
    const std::vector<Index> outputs = Frames(lengths, 0, 0, 3);
    SparseMatrix labels(5);
    while (labels.rows() < Size(outputs)) labels.AppendRow({{{random.Integer(0, 4), 1}}});
    Minibatch minibatch =
        MakeMinibatch(trainer.network(),
                      {{{"input", inputs, GeneralMatrix(RandomMatrix(random, Size(inputs), 6))},
                        {"output", outputs, GeneralMatrix(labels)}}});
    trainer.Train(minibatch);
  }
  return trainer.Finish();
}

class EveryGpu : public testing::TestWithParam<std::string_view> {};

INSTANTIATE_TEST_SUITE_P(Training, EveryGpu, testing::ValuesIn(kGpuFamilies),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(EveryGpu, GivesTheModelOfTheCpuAndRepeatsItself) {
  Backend* gpu = SharedBackend(std::string(GetParam()));
  if (gpu == nullptr) GTEST_SKIP() << "there is no " << GetParam() << " device";
  const Network expected = TrainedOn(*SharedBackend("cpu"));
  const Network found = TrainedOn(*gpu);
  const Network again = TrainedOn(*gpu);
  for (const char* name : {"a", "b"}) {
    const Matrix& weights = MapNamed(found, name).weights();
    EXPECT_TRUE(IsNear(weights, MapNamed(expected, name).weights(), 1e-5));
    EXPECT_FALSE(IsNear(weights, MapNamed(NetworkFrom(kConfig), name).weights(), 1e-3));
    EXPECT_EQ(weights, MapNamed(again, name).weights());
  }
}

}  // namespace
}  // namespace jebena
