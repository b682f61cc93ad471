// What the FFmpeg plug-in offers. It is loaded only for a file that needs it, since FFmpeg brings a
// hundred libraries that every program would have to start.
#pragma once

#include <string_view>
#include <vector>

#include "feat/audio/flaws.h"
#include "feat/wave.h"

// Gives each audio track of a file in memory. Full scale is 1. It opens nothing, and prints
// nothing.
extern "C" void JebenaDecodeWithFfmpeg(std::string_view file, const char* demuxer,
                                       std::vector<jebena::Wave>& tracks,
                                       jebena::AudioFlaws& flaws);
