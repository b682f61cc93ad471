// Takes an Ogg file apart. It is a chain of links that play in turn, and each link has one or more
// logical streams, whose pages are interleaved. libsndfile reads only the first of either.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "feat/audio/flaws.h"

namespace jebena {

// The pages of one audio stream, as an Ogg file of its own. They are copied only if others lie
// between them.
class OggStream {
 public:
  explicit OggStream(std::string_view first_page) : adjacent_(first_page) {}

  void Append(std::string_view page);
  [[nodiscard]] std::string_view file() const { return gathered_.empty() ? adjacent_ : gathered_; }

 private:
  std::string_view adjacent_;
  std::string gathered_;
};

using OggLink = std::vector<OggStream>;

std::vector<OggLink> SplitOgg(std::string_view file, AudioFlaws& flaws);

}  // namespace jebena
