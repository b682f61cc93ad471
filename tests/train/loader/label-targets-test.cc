#include <gmock/gmock.h>

#include "io/codec.h"
#include "nnet/xconfig/xconfig.h"
#include "support/scratch-folder.h"
#include "train/loader/targets.h"

namespace jebena {
namespace {

using testing::ElementsAre;

// The times at which a clip of three frames, with one label, is trained.
std::vector<int> TrainedTimes(const std::string& layers) {
  constexpr int kFrames = 3;
  ScratchFolder folder;
  Network network;
  ApplyConfigOrXconfig(network, folder.Write("xconfig", "input name=input dim=2\n" + layers), 0);
  SparseMatrix label(2);
  label.AppendRow(std::vector<SparseElement>{{1, 1}});
  WriteObject(folder.Path("label"), GeneralMatrix(std::move(label)), Encoding::kBinary);

  const Draw draw{.chunk = {.frames = kFrames}};
  const LoadedDraw clip{draw,
                        {.targets = folder.Path("label")},
                        {std::make_shared<const GeneralMatrix>(Matrix(kFrames, 2)), 0, kFrames}};
  const Minibatch minibatch = MakeLabelTargets(network, {})->MakeMinibatch({&clip, 1});
  std::vector<int> times;
  for (const Index& index : minibatch.request.outputs.front().indexes) times.push_back(index.t);
  return times;
}

TEST(LabelTargets, AClipsLabelIsAtTimeZeroIfTheNetworkPoolsTheClipAndElseAtEveryFrame) {
  const std::string global = "global-pooling-layer name=pool\n";
  const std::string statistics = "stats-layer name=pool config=mean(0:1:1:100)\n";
  const std::string plain = "output-layer name=output dim=2\n";
  const std::string margin = "margin-softmax-layer name=output dim=2\n";

  EXPECT_THAT(TrainedTimes(global + plain), ElementsAre(0));
  EXPECT_THAT(TrainedTimes(global + margin), ElementsAre(0));
  EXPECT_THAT(TrainedTimes(statistics + margin), ElementsAre(0));
  EXPECT_THAT(TrainedTimes(statistics + plain), ElementsAre(0, 1, 2));
  EXPECT_THAT(TrainedTimes(plain), ElementsAre(0, 1, 2));
  EXPECT_THAT(TrainedTimes(margin), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace jebena
