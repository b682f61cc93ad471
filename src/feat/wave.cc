#include "feat/wave.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/text.h"
#include "feat/audio/append-bytes.h"
#include "feat/audio/decode.h"
#include "feat/audio/fields.h"
#include "feat/audio/full-scale.h"
#include "feat/audio/riff.h"
#include "feat/audio/sndfile.h"
#include "feat/audio/track.h"
#include "io/mapped-file.h"

namespace jebena {
namespace {

void BeginAudio(Reader& reader) {
  Require(reader.input().PeekByte() != Input::kEnd, "expected audio, found no data");
  reader.BeginBinary();
}

AudioSource SourceOf(Reader& reader) {
  return reader.input().offset() == 0 ? AudioSource::kOwnFile : AudioSource::kArchive;
}

void ReadWavFiles(Input& input, AudioSource source, Track& track, AudioFlaws& flaws) {
  int files = 0;
  do {
    DecodeAudio(RiffReader(input, source, flaws).ReadFile(), track, flaws);
    ++files;
  } while (source == AudioSource::kOwnFile && StartsWithRiff(input));
  if (files > 1) flaws.ReportWarning("{} WAV files were joined, and all are read", files);
}

// False, with the input at its start, for a WAV file that needs more mending than its header's.
bool DecodeInPlace(Reader& reader, std::string_view file, Track& track, AudioFlaws& flaws) {
  Input& input = reader.input();
  if (!StartsWithRiff(input)) {
    DecodeAudio(file, track, flaws);
    return true;
  }
  RiffReader riff(input, AudioSource::kOwnFile, flaws);
  const int64_t first_sample = input.offset();
  const auto outline = std::move(riff).ReadOutline();
  if (!outline || !IsPlainWav(outline->header)) {
    reader.Seek(0);
    return false;
  }
  const std::string_view samples =
      Field(file, first_sample, outline->file_bytes - outline->header.size());
  WithContext("cannot read audio in WAV", [&] {
    DecodeWithSndfile({outline->header, samples}, track, flaws);
  });
  return true;
}

void DecodeCopy(Input& input, AudioSource source, Track& track, AudioFlaws& flaws) {
  if (StartsWithRiff(input)) return ReadWavFiles(input, source, track, flaws);
  // Other formats do not say where they end, so they would swallow the entries that follow.
  Require(source == AudioSource::kOwnFile, "audio in an archive must be WAV, found {}",
          Quote(input.Peek(4)));
  std::string file;
  AppendBytes(input, std::numeric_limits<int64_t>::max(), file);
  DecodeAudio(file, track, flaws);
}

void WarnOf(const AudioFlaws& flaws, const Reader& reader) {
  if (!flaws.loss.empty()) Warn("{}: {}", reader.Place(), flaws.loss);
  for (const std::string& warning : flaws.warnings) Warn("{}: {}", reader.Place(), warning);
}

}  // namespace

Wave ReadAudio(Reader& reader, AudioFlaws& flaws, const WaveSink& drain) {
  constexpr int64_t kLargeFile = 1 << 20;
  BeginAudio(reader);
  Input& input = reader.input();
  const AudioSource source = SourceOf(reader);
  std::optional<MappedFile> mapped;
  if (drain && source == AudioSource::kOwnFile && input.BytesLeft() > kLargeFile)
    mapped.emplace(input);
  FullScale scale;
  const WaveSink scaling_drain = [&](Wave part) {
    if (mapped) mapped->Release();
    scale.ScaleTo16Bits(part.samples.values(), flaws);
    drain(std::move(part));
  };
  Track track(drain ? scaling_drain : WaveSink());
  if (mapped && DecodeInPlace(reader, mapped->bytes(), track, flaws)) {
    input.Seek(std::ssize(mapped->bytes()) - 1);  // For the place of any warning.
    input.Skip(input.Peek(1).size());
  } else {
    DecodeCopy(input, source, track, flaws);
  }
  Wave rest = std::move(track).Finish();
  scale.ScaleTo16Bits(rest.samples.values(), flaws);
  return rest;
}

Wave Codec<Wave>::Read(Reader& reader, const WaveSink& drain) {
  AudioFlaws flaws;
  Wave wave = ReadAudio(reader, flaws, drain);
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
