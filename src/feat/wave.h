// Audio, as an object of files and tables. A file or command of its own may be in any format of
// audio/; an archive holds WAV. What is written is always 16-bit WAV.
#pragma once

#include <cstdint>
#include <functional>

#include "feat/audio/flaws.h"
#include "io/codec.h"
#include "matrix/matrix.h"

namespace jebena {

// The length of a recording. Reading it from a WAV file of its own touches only the header.
struct WaveLength {
  [[nodiscard]] double Seconds() const { return static_cast<double>(samples) / sample_rate; }

  int sample_rate = 0;
  int64_t samples = 0;  // Per channel.
};

struct Wave {
  [[nodiscard]] int channels() const { return samples.rows(); }
  [[nodiscard]] WaveLength length() const { return {sample_rate, samples.cols()}; }

  int sample_rate = 0;
  Matrix samples;  // A row per channel. Full scale is 32768, whatever the file's format.
};

using WaveSink = std::function<void(Wave)>;

// Gives what can be decoded. Audio without samples is an error. With a `drain`, that gets the
// recording some seconds at a time, but for the last, so that little of it is in memory at once.
Wave ReadAudio(Reader& reader, AudioFlaws& flaws, const WaveSink& drain = {});

template <>
struct Codec<Wave> {
  static constexpr bool kUnmarked = true;
  // Each flaw is a warning.
  static Wave Read(Reader& reader, const WaveSink& drain = {});
  // Samples are truncated toward zero and clipped.
  static void Write(Writer& writer, const Wave& wave);
};

template <>
struct Codec<WaveLength> {
  static constexpr bool kUnmarked = true;
  static WaveLength Read(Reader& reader);
};

}  // namespace jebena
