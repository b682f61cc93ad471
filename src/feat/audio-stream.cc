#include "feat/audio-stream.h"

#include "base/integers.h"
#include "feat/audio/format.h"
#include "feat/audio/sndfile.h"

namespace jebena {
namespace {

constexpr int kPartsPerSecond = 50;

// Bare samples often begin with the two bytes that are all the signature of some formats.
std::string_view OtherFormat(std::string_view start) {
  if (start.starts_with("ID3")) return kMpegFormat.name;
  const AudioFormat format = IdentifyAudio(start);
  const bool is_sure = IdentifyAudio(start.substr(0, 2)).container == Container::kUnknown;
  return is_sure ? format.name : "";
}

}  // namespace

AudioStream::AudioStream(Input& input, int raw_sample_rate)
    : input_(input), raw_sample_rate_(raw_sample_rate) {
  constexpr size_t kSignatureBytes = 12;
  Require(input.PeekByte() != Input::kEnd, "expected audio, found no data");
  if (StartsWithRiff(input)) {
    riff_.emplace(input, AudioSource::kOwnFile, flaws_);
    return;
  }
  const std::string_view other = OtherFormat(input.Peek(kSignatureBytes));
  Require(other.empty(),
          "a stream must be WAV or raw, found {}; name the file, or put "
          "\"ffmpeg -i - -f wav - |\" before this",
          other);
}

std::optional<Wave> AudioStream::Next() {
  if (!riff_) return NextRaw();
  const std::optional<std::string> file = riff_->ReadPart(1.0 / kPartsPerSecond);
  if (!file) return std::nullopt;
  Track track;
  WithContext("cannot read audio in WAV", [&] { DecodeWithSndfile({*file}, track, flaws_); });
  Wave wave = std::move(track).Finish();
  scale_.ScaleTo16Bits(wave.samples.values(), flaws_);
  return wave;
}

std::optional<Wave> AudioStream::NextRaw() {
  std::vector<int16_t> samples(CeilDivide(raw_sample_rate_, kPartsPerSecond));
  const std::span bytes(reinterpret_cast<char*>(samples.data()), std::span(samples).size_bytes());
  samples.resize(input_.ReadUpTo(bytes) / sizeof(int16_t));
  if (samples.empty()) return std::nullopt;
  return Wave{raw_sample_rate_, Matrix(1, Size(samples), Vector(samples.begin(), samples.end()))};
}

}  // namespace jebena
