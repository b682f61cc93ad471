// What the FFmpeg plug-in offers. It is loaded only for a file that needs it, since FFmpeg brings a
// hundred libraries that every program would have to start.
#pragma once

#include <string_view>

#include "feat/audio/flaws.h"
#include "feat/audio/track.h"

// Appends the audio of a file in memory. Full scale is 1. It opens nothing, and prints nothing.
extern "C" void JebenaDecodeWithFfmpeg(std::string_view file, const char* demuxer,
                                       jebena::Track& track, jebena::AudioFlaws& flaws);
