#include "feat/wave.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "feat/audio/append-bytes.h"
#include "feat/audio/decode.h"
#include "feat/audio/riff.h"
#include "feat/audio/sndfile.h"
#include "feat/audio/track.h"

namespace jebena {
namespace {

void BeginAudio(Reader& reader) {
  Require(reader.input().PeekByte() != Input::kEnd, "expected audio, found no data");
  reader.BeginBinary();
}

AudioSource SourceOf(Reader& reader) {
  return reader.input().offset() == 0 ? AudioSource::kOwnFile : AudioSource::kArchive;
}

Wave ReadWavFiles(Input& input, AudioSource source, AudioFlaws& flaws) {
  std::vector<Wave> parts;
  do {
    parts.push_back(DecodeAudio(RiffReader(input, source, flaws).ReadFile(), flaws));
  } while (source == AudioSource::kOwnFile && StartsWithRiff(input));
  if (parts.size() > 1)
    flaws.ReportWarning("{} WAV files were joined, and all are read", parts.size());
  return Concatenate(std::move(parts));
}

void WarnOf(const AudioFlaws& flaws, const Reader& reader) {
  if (!flaws.loss.empty()) Warn("{}: {}", reader.Place(), flaws.loss);
  for (const std::string& warning : flaws.warnings) Warn("{}: {}", reader.Place(), warning);
}

}  // namespace

Wave ReadAudio(Reader& reader, AudioFlaws& flaws) {
  BeginAudio(reader);
  Input& input = reader.input();
  const AudioSource source = SourceOf(reader);
  if (StartsWithRiff(input)) return ReadWavFiles(input, source, flaws);
  // Other formats do not say where they end, so they would swallow the entries that follow.
  Require(source == AudioSource::kOwnFile, "audio in an archive must be WAV, found {}",
          Quote(input.Peek(4)));
  std::string file;
  AppendBytes(input, std::numeric_limits<int64_t>::max(), file);
  return DecodeAudio(file, flaws);
}

Wave Codec<Wave>::Read(Reader& reader) {
  AudioFlaws flaws;
  Wave wave = ReadAudio(reader, flaws);
  WarnOf(flaws, reader);
  return wave;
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
  Input& input = reader.input();
  if (SourceOf(reader) == AudioSource::kOwnFile && input.BytesLeft() && StartsWithRiff(input)) {
    AudioFlaws flaws;
    const auto outline = RiffReader(input, AudioSource::kOwnFile, flaws).ReadOutline();
    if (outline && IsPlainWav(outline->header)) {
      WarnOf(flaws, reader);
      return MeasureWav(outline->header, outline->file_bytes);
    }
    reader.Seek(0);
  }
  return Codec<Wave>::Read(reader).length();
}

}  // namespace jebena
