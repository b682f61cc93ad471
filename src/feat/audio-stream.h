// Audio that is still being recorded: WAV, or bare 16-bit little-endian samples of one channel.
#pragma once

#include <optional>

#include "feat/audio/full-scale.h"
#include "feat/audio/riff.h"
#include "feat/wave.h"

namespace jebena {

class AudioStream {
 public:
  // Reads any header. `input` must outlive this.
  AudioStream(Input& input, int raw_sample_rate);
  AudioStream(const AudioStream&) = delete;
  AudioStream& operator=(const AudioStream&) = delete;

  // Waits for the next fiftieth of a second. Nothing at the end.
  std::optional<Wave> Next();

 private:
  std::optional<Wave> NextRaw();

  Input& input_;
  int raw_sample_rate_;
  AudioFlaws flaws_;
  std::optional<RiffReader> riff_;
  FullScale scale_;
};

}  // namespace jebena
