// Decodes an audio file that lies in memory, with libsndfile.
#pragma once

#include <cstdint>
#include <string_view>

#include "feat/wave.h"

namespace jebena {

// Audio without samples is an error.
Wave DecodeAudio(std::string_view file);

// The length of a file of `file_bytes` that starts with `header`.
WaveLength MeasureAudio(std::string_view header, int64_t file_bytes);

}  // namespace jebena
