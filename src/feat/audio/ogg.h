// Takes an Ogg file apart. It is a chain of links that play in turn, and each link has one or more
// logical streams, whose pages are interleaved. libsndfile reads only the first of either.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "feat/audio/flaws.h"

namespace jebena {

// The audio streams of a link, each as an Ogg file of its own.
using OggLink = std::vector<std::string>;

std::vector<OggLink> SplitOgg(std::string_view file, AudioFlaws& flaws);

}  // namespace jebena
