// Tells the format of a file from its first bytes. Its name may be wrong, and a pipe has none.
#pragma once

#include <string_view>

namespace jebena {

enum class Container {
  kAdts,
  kAiff,
  kAmr,
  kAsf,
  kAu,
  kCaf,
  kFlac,
  kMatroska,
  kMp4,
  kMpeg,
  kOgg,
  kRf64,
  kSphere,
  kWav,
  kWave64,
  kUnsupported,  // We know only its name.
  kUnknown,      // It may be one of the rarer formats of libsndfile.
};

struct AudioFormat {
  Container container = Container::kUnknown;
  std::string_view name;
  const char* demuxer = nullptr;  // Of FFmpeg, which is never asked for any other.
};

inline constexpr AudioFormat kMpegFormat = {Container::kMpeg, "MP3"};

AudioFormat IdentifyAudio(std::string_view file);

// Whether it is SPHERE whose samples are compressed with shorten.
bool IsShortened(std::string_view file);

// Taggers put ID3 and APE tags before and after files of any format, and pad them with zeros.
bool StartsWithTag(std::string_view bytes);
std::string_view SkipTags(std::string_view bytes);

}  // namespace jebena
