// A seeded training run is the same on every device, dropout included.
#include <gtest/gtest.h>

#include "support/device-test.h"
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

// Past the step at which natural gradient settles, if there are enough.
const TrainerOptions kOptions{.momentum = 0.5, .natural_gradient_period = 8, .srand = 3};

void TakeSteps(Trainer& trainer, int first, int end, float rate = 0.5) {
  for (int step = first; step < end; ++step) {
    Random random(step);
    const std::vector<int> lengths = {30, step % 2 == 0 ? 30 : 17};
    const std::vector<Index> inputs = Frames(lengths, 2);
    const std::vector<Index> outputs = Frames(lengths, 0, 0, 3);
    SparseMatrix labels(5);
    while (labels.rows() < Size(outputs)) labels.AppendRow({{{random.Integer(0, 4), 1}}});
    Minibatch minibatch =
        MakeMinibatch(trainer.network(),
                      {{{"input", inputs, GeneralMatrix(RandomMatrix(random, Size(inputs), 6))},
                        {"output", outputs, GeneralMatrix(labels)}}});
    trainer.TrainShard(
        &minibatch, {.sequences = 2, .rate = rate, .dropout = 0.1F * static_cast<float>(step % 3)});
  }
}

Network TrainedOn(Backend& backend) {
  Trainer trainer({backend}, NetworkFrom(kConfig), kOptions);
  TakeSteps(trainer, 0, 8);
  return trainer.Snapshot();
}

class OnEveryDevice : public DeviceTest {};

INSTANTIATE_TEST_SUITE_P(Training, OnEveryDevice, testing::Values("cpu", "cuda", "opencl"),
                         DeviceTest::Name);

TEST_P(OnEveryDevice, ATrainerGoesOnFromItsStateAsIfUndisturbed) {
  const ScratchFolder folder;
  const auto sync = [&](Trainer& trainer, auto& file) {
    StateArchive archive(*backend_, file);
    for (const StateScope scope : {StateScope::kShared, StateScope::kPerWorker})
      trainer.Sync(scope, archive);
  };
  const auto save = [&](Trainer& trainer) {
    Output output(folder.Path("state"));
    Writer writer(output, Encoding::kBinary);
    sync(trainer, writer);
    output.Commit();
    return folder.Read("state");
  };

  int step = 0;
  for (const int stop : {3, 15, 101, 104, 110}) {
    Trainer trainer({*backend_}, NetworkFrom(kConfig), kOptions);
    if (step > 0) {
      Reader reader(folder.Path("state"));
      reader.BeginBinary();
      sync(trainer, reader);
    }
    TakeSteps(trainer, std::exchange(step, stop), stop);
    save(trainer);
  }
  const std::string resumed = folder.Read("state");
  Trainer undisturbed({*backend_}, NetworkFrom(kConfig), kOptions);
  TakeSteps(undisturbed, 0, step);
  EXPECT_TRUE(save(undisturbed) == resumed);
}

TEST(Training, ARateInTheStepEqualsOneInTheComponents) {
  Backend& cpu = *SharedBackend("cpu");
  Network slow = NetworkFrom(kConfig);
  SetLearningRate(slow, 0.5F * 0.001F);
  Trainer trainer({cpu}, slow, kOptions);
  TakeSteps(trainer, 0, 8, 1);
  EXPECT_TRUE(IsNear(MapNamed(trainer.Snapshot(), "b").weights(),
                     MapNamed(TrainedOn(cpu), "b").weights(), 1e-6));
}

class EveryGpu : public DeviceTest {};

INSTANTIATE_TEST_SUITE_P(Training, EveryGpu, testing::Values("cuda", "opencl"), DeviceTest::Name);

TEST_P(EveryGpu, GivesTheModelOfTheCpuAndRepeatsItself) {
  const Network expected = TrainedOn(*SharedBackend("cpu"));
  const Network found = TrainedOn(*backend_);
  const Network again = TrainedOn(*backend_);
  for (const char* name : {"a", "b"}) {
    const Matrix& weights = MapNamed(found, name).weights();
    EXPECT_TRUE(IsNear(weights, MapNamed(expected, name).weights(), 1e-5));
    EXPECT_FALSE(IsNear(weights, MapNamed(NetworkFrom(kConfig), name).weights(), 1e-3));
    EXPECT_EQ(weights, MapNamed(again, name).weights());
  }
}

}  // namespace
}  // namespace jebena
