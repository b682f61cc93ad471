// The phones of an utterance, each with its number of frames: `1 7 ; 4 12` in text.
#pragma once

#include <utility>
#include <vector>

#include "io/codec.h"

namespace jebena {

struct PhoneLengths : std::vector<std::pair<int, int>> {};

template <>
struct Codec<PhoneLengths> {
  static PhoneLengths Read(Reader& reader);
  static void Write(Writer& writer, const PhoneLengths& lengths);
};

}  // namespace jebena
