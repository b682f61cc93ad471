// Decodes an audio file that lies in memory, with libsndfile. Full scale is 1.
#pragma once

#include <cstdint>
#include <string_view>

#include "feat/audio/flaws.h"
#include "feat/audio/track.h"

namespace jebena {

// The header was refused, so another decoder may do better.
class UnknownEncoding : public Error {
  using Error::Error;
};

// A file whose header has been mended lies in two places.
struct FileParts {
  std::string_view head;
  std::string_view rest;
};

void DecodeWithSndfile(FileParts file, Track& track, AudioFlaws& flaws);

// Reads all frames, whatever total the header gives.
void DecodeFlac(std::string_view file, Track& track, AudioFlaws& flaws);

// The length of a WAV file of `file_bytes` that starts with `header`.
WaveLength MeasureWav(std::string_view header, int64_t file_bytes);

}  // namespace jebena
