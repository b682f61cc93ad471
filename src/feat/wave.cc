#include "feat/wave.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/text.h"
#include "feat/append-bytes.h"
#include "feat/audio-decoder.h"
#include "feat/riff.h"

namespace jebena {
namespace {

void BeginAudio(Reader& reader) {
  Require(reader.input().PeekByte() != Input::kEnd, "expected audio, found no data");
  reader.BeginBinary();
}

bool IsWholeInput(Reader& reader) { return reader.input().offset() == 0; }

}  // namespace

Wave Codec<Wave>::Read(Reader& reader) {
  BeginAudio(reader);
  if (StartsWithRiff(reader)) return DecodeAudio(RiffReader(reader).ReadFile());
  // Other formats do not say where they end, so they would swallow the entries that follow.
  Require(IsWholeInput(reader), "audio in an archive must be WAV, found {}",
          Quote(reader.input().Peek(4)));
  std::string file;
  AppendBytes(reader.input(), std::numeric_limits<int64_t>::max(), file);
  return DecodeAudio(file);
}

void Codec<Wave>::Write(Writer& writer, const Wave& wave) {
  const int channels = wave.channels();
  std::vector<int16_t> interleaved(wave.samples.values().size());
  for (int channel = 0; channel < channels; ++channel) {
    const std::span<const float> samples = wave.samples.Row(channel);
    for (size_t i = 0; i < samples.size(); ++i) {
      interleaved[i * channels + channel] =
          static_cast<int16_t>(std::clamp<float>(samples[i], INT16_MIN, INT16_MAX));
    }
  }
  WriteRiff(writer, wave.sample_rate, channels, interleaved);
}

WaveLength Codec<WaveLength>::Read(Reader& reader) {
  BeginAudio(reader);
  const bool is_own_file = IsWholeInput(reader) && reader.input().BytesLeft().has_value();
  if (!is_own_file || !StartsWithRiff(reader)) return Codec<Wave>::Read(reader).length();
  const RiffReader::Outline outline = RiffReader(reader).ReadOutline();
  return MeasureAudio(outline.header, outline.file_bytes);
}

}  // namespace jebena
