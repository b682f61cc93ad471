// Decodes MP3 and the other layers of MPEG audio, with libmpg123. libsndfile would stop at a length
// that it guesses from the first frame, or at the end of the first of several joined files.
#pragma once

#include <optional>
#include <string_view>

#include "feat/audio/flaws.h"
#include "feat/audio/track.h"

namespace jebena {

// Full scale is 1.
void DecodeMpeg(std::string_view file, Track& track, AudioFlaws& flaws);

// A recording of a stream starts inside a frame. Gives it from its first whole one, if it is MP3.
std::optional<std::string_view> FromFirstMp3Frame(std::string_view file);

}  // namespace jebena
