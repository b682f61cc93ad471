#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cli/program.h"
#include "feat/channel-mixer.h"
#include "feat/resampler.h"
#include "io/tally.h"

using namespace jebena;

namespace {

void ScaleToFullRange(std::span<float> samples) {
  float peak = 0;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  if (peak == 0) throw ItemError("the audio is digital silence");
  for (float& sample : samples) sample *= INT16_MAX / peak;
}

}  // namespace

int main(int argc, char** argv) {
  Program program(
      "Store audio at one sample rate and in one channel, as 16-bit WAV.\n"
      "nnet-fit reads any part of it without decoding the rest. Of several channels, those that\n"
      "have the speech are used.",
      "wav-resample --sample-frequency=8000 scp:wav.scp ark,scp:audio.ark,audio.scp");
  const auto& rate = program.Option("sample-frequency", 16000, "Of the output, in Hz");
  const auto& normalize =
      program.Option("normalize", false, "Scale each recording to the full range of 16 bits");
  const auto& speed = program.Option("speed", 1.0, "Play the audio this much faster, and higher");
  const auto& input = program.Argument("wav-rspecifier");
  const auto& output = program.Argument("wav-wspecifier");

  return program.Run(argc, argv, [&] {
    Require(rate > 0 && rate <= Resampler::kMaxRate, "--sample-frequency must be from 1 to {}",
            Resampler::kMaxRate);
    RequireSpeed(speed);
    std::optional<Resampler> resampler;
    TransformTable<Wave>(input, output, [&](const std::string&, Wave& wave) {
      if (wave.channels() > 1) wave = MixChannels(wave);
      Vector samples(wave.samples.values().begin(), wave.samples.values().end());
      wave.sample_rate = RateAtSpeed(wave.sample_rate, speed);
      if (wave.sample_rate != rate) {
        if (!resampler || resampler->from_rate() != wave.sample_rate) {
          resampler.emplace(wave.sample_rate, rate);
        }
        samples = resampler->Apply(samples);
      }
      if (normalize) ScaleToFullRange(samples);
      for (float& sample : samples) sample = std::rint(sample);  // Writing would truncate.
      const int count = Size(samples);
      return Wave{rate, Matrix(1, count, std::move(samples))};
    });
  });
}
