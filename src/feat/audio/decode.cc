#include "feat/audio/decode.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/plug-in-loader.h"
#include "base/text.h"
#include "feat/audio/declared-size.h"
#include "feat/audio/fields.h"
#include "feat/audio/format.h"
#include "feat/audio/full-scale.h"
#include "feat/audio/mpeg.h"
#include "feat/audio/ogg.h"
#include "feat/audio/plug-in.h"
#include "feat/audio/sndfile.h"
#include "feat/audio/track.h"

namespace jebena {
namespace {

using enum Container;

Wave DecodeWithFfmpeg(std::string_view file, const AudioFormat& format, AudioFlaws& flaws) {
  static const auto decode = WithContext("it needs the FFmpeg plug-in", [] {
    return reinterpret_cast<decltype(&JebenaDecodeWithFfmpeg)>(
        LoadPlugIn("ffmpeg", "JebenaDecodeWithFfmpeg"));
  });
  std::vector<Wave> tracks;
  decode(file, format.demuxer, tracks, flaws);
  return StackChannels(std::move(tracks), flaws);
}

// For containers that both know. FFmpeg has more codecs, such as AAC in CAF and FLAC in Ogg.
Wave DecodeWithEither(std::string_view file, const AudioFormat& format, AudioFlaws& flaws) {
  try {
    return DecodeWithSndfile(file, flaws);
  } catch (const UnknownEncoding&) {
    return DecodeWithFfmpeg(file, format, flaws);
  }
}

Wave DecodeOgg(std::string_view file, const AudioFormat& format, AudioFlaws& flaws) {
  std::vector<Wave> links;
  for (const OggLink& link : SplitOgg(file, flaws)) {
    std::vector<Wave> tracks;
    for (const std::string& stream : link)
      tracks.push_back(DecodeWithEither(stream, format, flaws));
    links.push_back(StackChannels(std::move(tracks), flaws));
  }
  Require(!links.empty(), "it has no audio track");
  return Concatenate(std::move(links));
}

// As RiffReader gives it: the format chunk comes first.
uint64_t WavEncoding(std::string_view file) {
  constexpr int kOffset = 20;
  return file.starts_with("RIFX") ? BigEndian(file, kOffset, 2) : LittleEndian(file, kOffset, 2);
}

Wave DecodeWav(std::string_view file, const AudioFormat& format, AudioFlaws& flaws) {
  if (IsPlainWav(file)) return DecodeWithSndfile(file, flaws);
  const uint64_t encoding = WavEncoding(file);
  return WithContext(fmt::format("encoding {:#x}", encoding), [&] {
    const bool is_mpeg = encoding == 0x50 || encoding == 0x55;
    if (!is_mpeg) return DecodeWithFfmpeg(file, format, flaws);
    return DecodeMpeg(Field(Field(file, file.find("data")), 8), flaws);
  });
}

Wave DecodeOne(std::string_view file, const AudioFormat& format, AudioFlaws& flaws) {
  switch (format.container) {
    case kWav:
      return DecodeWav(file, format, flaws);
    case kFlac:
      return DecodeFlac(file, flaws);
    case kMpeg:
      return DecodeMpeg(file, flaws);
    case kOgg:
      return DecodeOgg(file, format, flaws);
    case kAdts:
    case kAmr:
    case kAsf:
    case kMatroska:
    case kMp4:
      return DecodeWithFfmpeg(file, format, flaws);
    case kUnknown:
      return DecodeWithSndfile(file, flaws);
    default:
      return DecodeWithEither(file, format, flaws);
  }
}

// Takes the first of the files in `bytes` out of them.
std::string_view TakeFile(std::string_view& bytes, Container container, AudioFlaws& flaws) {
  constexpr uint64_t kSlip = 8;  // Writers get the header or the padding of a chunk wrong.
  const std::string_view all = std::exchange(bytes, {});
  const uint64_t declared = DeclaredSize(container, all).value_or(all.size());
  if (declared > all.size() + kSlip) {
    flaws.ReportLoss("the audio is cut short: {} of at least {} bytes are there", all.size(),
                     declared);
  }
  const std::string_view rest = SkipTags(Field(all, declared));
  if (IdentifyAudio(rest).container == container) {
    bytes = rest;
  } else if (rest.size() >= kNegligibleBytes) {
    flaws.ReportLoss("the audio is damaged: its structure accounts for {} of {} bytes", declared,
                     all.size());
    return all;
  }
  return all.substr(0, declared + (rest.empty() || !bytes.empty() ? 0 : rest.size()));
}

Wave DecodeAll(std::string_view bytes, const AudioFormat& format, AudioFlaws& flaws) {
  std::vector<Wave> parts;
  while (!bytes.empty()) {
    parts.push_back(DecodeOne(TakeFile(bytes, format.container, flaws), format, flaws));
  }
  return Concatenate(std::move(parts));
}

}  // namespace

Wave DecodeAudio(std::string_view file, AudioFlaws& flaws) {
  std::string_view bytes = SkipTags(file);
  if (IdentifyAudio(bytes).container == kUnknown) bytes = FromFirstMp3Frame(bytes).value_or(bytes);
  AudioFormat format = IdentifyAudio(bytes);
  // Between its tag and its first frame an MP3 file may have anything.
  if (format.container == kUnknown && file.starts_with("ID3")) format = kMpegFormat;
  Require(!bytes.empty(), "cannot read audio: the file holds only tags or zeros");
  Require(format.container != kUnsupported, "cannot read audio in this format: the file is {}",
          format.name);
  Wave wave;
  try {
    wave = DecodeAll(bytes, format, flaws);
  } catch (const Error& error) {
    const std::string_view cause = flaws.loss.empty() ? error.what() : flaws.loss.c_str();
    if (format.container == kUnknown) {
      throw Error("cannot read audio that starts with {}: {}", Quote(bytes.substr(0, 4)), cause);
    }
    throw Error("cannot read audio in {}: {}", format.name, cause);
  }
  if (format.container == kMatroska) NoteZerosAtEnd(file, flaws);
  ScaleTo16Bits(wave.samples.values(), flaws);
  return wave;
}

bool IsPlainWav(std::string_view file) {
  // PCM, Microsoft's ADPCM, float, A-law, mu-law, IMA ADPCM, GSM, NMS, G.721, and extensible.
  constexpr auto kEncodings =
      std::to_array<uint64_t>({1, 2, 3, 6, 7, 0x11, 0x31, 0x38, 0x40, 0xfffe});
  return Field(file, 12, 4) != "fmt " || std::ranges::count(kEncodings, WavEncoding(file)) > 0;
}

}  // namespace jebena
