// Decodes an audio file of any format that lies in memory: all its tracks, and all files that were
// joined to it.
#pragma once

#include <string_view>

#include "feat/audio/flaws.h"
#include "feat/audio/track.h"

namespace jebena {

// Full scale should be 1. Audio without samples is an error. An error names the format, if that can
// be told.
void DecodeAudio(std::string_view file, Track& track, AudioFlaws& flaws);

// Whether the header of a WAV file tells its length, and libsndfile can read it.
bool IsPlainWav(std::string_view file);

}  // namespace jebena
