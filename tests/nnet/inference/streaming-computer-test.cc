#include "nnet/inference/streaming-computer.h"

#include <gmock/gmock.h>

#include "support/device-test.h"
#include "support/networks.h"

namespace jebena {
namespace {

class StreamingOn : public DeviceTest {};

// Frame t is t, and each chunk's i-vector is 1000 times its number, counted from 1.
std::vector<float> Stream(Backend& backend, const std::string& config, int frames) {
  StreamingComputer computer({backend}, NetworkFrom(config), {5, 3});
  std::vector<float> outputs;
  int chunks = 0;
  const auto advance = [&] {
    while (computer.HasChunk()) {
      const Matrix rows = computer.ComputeChunk({1000 * static_cast<float>(++chunks)});
      outputs.insert(outputs.end(), rows.values().begin(), rows.values().end());
    }
  };
  for (int t = 0; t < frames; ++t) {
    computer.Append(Matrix(1, 1, {static_cast<float>(t)}));
    advance();
  }
  computer.Finish();
  advance();
  return outputs;
}

TEST_P(StreamingOn, ANodeReadsTheIvectorOfTheChunkThatFirstReachedItsTime) {
  const std::vector<float> outputs = Stream(*backend_, R"(
      input-node name=input dim=1
      input-node name=ivector dim=1
      component name=sum type=NoOpComponent dim=1
      component-node name=sum component=sum input=Sum(input, ReplaceIndex(ivector, t, 0))
      output-node name=output input=Append(Offset(sum, -7), Offset(sum, 2)))",
                                            20);
  // Chunks have 6 frames. With its context, the first reaches into the second.
  std::vector<float> expected;
  for (int t = 0; t < 20; t += 3) {
    for (const int read : {t - 7, t + 2}) {
      expected.push_back(
          static_cast<float>(std::clamp(read, 0, 19) + 1000 * std::max(read / 6, 1)));
    }
  }
  EXPECT_EQ(outputs, expected);
}

TEST_P(StreamingOn, ARecurrenceRemembersEarlierChunks) {
  const std::vector<float> outputs = Stream(*backend_, R"(
      input-node name=input dim=1
      input-node name=ivector dim=1
      component name=sum type=NoOpComponent dim=1
      component-node name=sum component=sum input=Sum(input, IfDefined(Offset(sum, -3)))
      output-node name=output input=sum)",
                                            20);
  EXPECT_THAT(outputs, testing::ElementsAre(0, 3, 9, 18, 30, 45, 63));
}

TEST_P(StreamingOn, OptionalContextReachesIntoEarlierChunks) {
  const std::vector<float> outputs = Stream(*backend_, R"(
      input-node name=input dim=1
      input-node name=ivector dim=1
      output-node name=output input=Sum(input, IfDefined(Offset(input, -9))))",
                                            20);
  EXPECT_THAT(outputs, testing::ElementsAre(0, 3, 6, 9, 15, 21, 27));
}

INSTANTIATE_TEST_SUITE_P(EveryDevice, StreamingOn, testing::Values("cpu", "opencl", "cuda"),
                         DeviceTest::Name);

}  // namespace
}  // namespace jebena
