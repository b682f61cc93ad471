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
#include "feat/audio/mpeg.h"
#include "feat/audio/ogg.h"
#include "feat/audio/plug-in.h"
#include "feat/audio/sndfile.h"

namespace jebena {
namespace {

using enum Container;

void DecodeWithFfmpeg(std::string_view file, const AudioFormat& format, Track& track,
                      AudioFlaws& flaws) {
  static const auto decode = WithContext("it needs the FFmpeg plug-in", [] {
    return reinterpret_cast<decltype(&JebenaDecodeWithFfmpeg)>(
        LoadPlugIn("ffmpeg", "JebenaDecodeWithFfmpeg"));
  });
  decode(file, format.demuxer, track, flaws);
}

// For containers that both know. FFmpeg has more codecs, such as AAC in CAF and FLAC in Ogg.
void DecodeWithEither(std::string_view file, const AudioFormat& format, Track& track,
                      AudioFlaws& flaws) {
  try {
    return DecodeWithSndfile({file}, track, flaws);
  } catch (const UnknownEncoding&) {
    return DecodeWithFfmpeg(file, format, track, flaws);
  }
}

void DecodeOgg(std::string_view file, const AudioFormat& format, Track& track, AudioFlaws& flaws) {
  const std::vector<OggLink> links = SplitOgg(file, flaws);
  Require(!links.empty(), "it has no audio track");
  for (const OggLink& link : links) {
    std::vector<Wave> apart;
    for (const OggStream& stream : link) {
      Track own;
      DecodeWithEither(stream.file(), format, link.size() == 1 ? track : own, flaws);
      if (link.size() > 1) apart.push_back(std::move(own).Finish());
    }
    if (!apart.empty()) track.Append(StackChannels(std::move(apart), flaws));
  }
}

// As RiffReader gives it: the format chunk comes first.
uint64_t WavEncoding(std::string_view file) {
  constexpr int kOffset = 20;
  return file.starts_with("RIFX") ? BigEndian(file, kOffset, 2) : LittleEndian(file, kOffset, 2);
}

void DecodeWav(std::string_view file, const AudioFormat& format, Track& track, AudioFlaws& flaws) {
  if (IsPlainWav(file)) return DecodeWithSndfile({file}, track, flaws);
  const uint64_t encoding = WavEncoding(file);
  return WithContext(fmt::format("encoding {:#x}", encoding), [&] {
    const bool is_mpeg = encoding == 0x50 || encoding == 0x55;
    if (!is_mpeg) return DecodeWithFfmpeg(file, format, track, flaws);
    return DecodeMpeg(Field(Field(file, file.find("data")), 8), track, flaws);
  });
}

void DecodeOne(std::string_view file, const AudioFormat& format, Track& track, AudioFlaws& flaws) {
  switch (format.container) {
    case kWav:
      return DecodeWav(file, format, track, flaws);
    case kFlac:
      return DecodeFlac(file, track, flaws);
    case kMpeg:
      return DecodeMpeg(file, track, flaws);
    case kOgg:
      return DecodeOgg(file, format, track, flaws);
    case kAdts:
    case kAmr:
    case kAsf:
    case kMatroska:
    case kMp4:
      return DecodeWithFfmpeg(file, format, track, flaws);
    case kUnknown:
      return DecodeWithSndfile({file}, track, flaws);
    default:
      return DecodeWithEither(file, format, track, flaws);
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

}  // namespace

void DecodeAudio(std::string_view file, Track& track, AudioFlaws& flaws) {
  std::string_view bytes = SkipTags(file);
  if (IdentifyAudio(bytes).container == kUnknown) bytes = FromFirstMp3Frame(bytes).value_or(bytes);
  AudioFormat format = IdentifyAudio(bytes);
  // Between its tag and its first frame an MP3 file may have anything.
  if (format.container == kUnknown && file.starts_with("ID3")) format = kMpegFormat;
  Require(!bytes.empty(), "cannot read audio: the file holds only tags or zeros");
  Require(format.container != kUnsupported, "cannot read audio in this format: the file is {}",
          format.name);
  try {
    for (std::string_view rest = bytes; !rest.empty();)
      DecodeOne(TakeFile(rest, format.container, flaws), format, track, flaws);
  } catch (const Error& error) {
    const std::string_view cause = flaws.loss.empty() ? error.what() : flaws.loss.c_str();
    if (format.container == kUnknown) {
      throw Error("cannot read audio that starts with {}: {}", Quote(bytes.substr(0, 4)), cause);
    }
    throw Error("cannot read audio in {}: {}", format.name, cause);
  }
  if (format.container == kMatroska) NoteZerosAtEnd(file, flaws);
}

bool IsPlainWav(std::string_view file) {
  // PCM, Microsoft's ADPCM, float, A-law, mu-law, IMA ADPCM, GSM, NMS, G.721, and extensible.
  constexpr auto kEncodings =
      std::to_array<uint64_t>({1, 2, 3, 6, 7, 0x11, 0x31, 0x38, 0x40, 0xfffe});
  return Field(file, 12, 4) != "fmt " || std::ranges::count(kEncodings, WavEncoding(file)) > 0;
}

}  // namespace jebena
