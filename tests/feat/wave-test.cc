#include "feat/wave.h"

#include <gtest/gtest.h>

#include <string>

#include "feat/test-signals.h"
#include "support/scratch-folder.h"

namespace jebena {
namespace {

TEST(Wave, IsWrittenTruncatedAndClipped) {
  const ScratchFolder folder;
  const Wave wave = {.sample_rate = 8000, .samples = Matrix(2, 3, {1.9F, -1.9F, 0, 4e4, -4e4, 7})};
  WriteObject(folder.Path("a.wav"), wave, Encoding::kBinary);

  const Wave found = ReadObject<Wave>(folder.Path("a.wav"));
  EXPECT_EQ(found.sample_rate, 8000);
  EXPECT_EQ(found.samples, Matrix(2, 3, {1, -1, 0, 32767, -32768, 7}));
}

TEST(Wave, EveryDamagedHeaderByteGivesAudioOrAnError) {
  constexpr int kHeaderBytes = 44;
  constexpr size_t kSamples = 500;
  ScratchFolder folder;
  WriteObject(folder.Path("a.wav"), Wave{8000, Matrix(1, kSamples, NoisyTones(kSamples))},
              Encoding::kBinary);
  const std::string clean = folder.Read("a.wav");

  int refused = 0;
  for (int position = 0; position < kHeaderBytes; ++position) {
    for (const char value : {'\0', '\3', '\x7f', '\xff'}) {
      std::string bytes = clean;
      bytes[position] = value;
      const std::string path = folder.Write("b.wav", bytes);
      try {
        const Wave wave = ReadObject<Wave>(path);
        EXPECT_LE(wave.samples.values().size(), 2 * kSamples) << "byte " << position;
        EXPECT_EQ(ReadObject<WaveLength>(path).samples, wave.samples.cols()) << "byte " << position;
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GE(refused, 16 * 4);  // At least wherever one of the four ids is hit.
}

}  // namespace
}  // namespace jebena
