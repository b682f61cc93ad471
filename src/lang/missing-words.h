// Words that the lexicon lacks, gathered for one message.
#pragma once

#include <set>
#include <string>

#include "base/text.h"

namespace jebena {

// `"a", "b", "c", "d", "e" and 7 more`
inline std::string QuoteSome(const std::set<std::string>& words) {
  constexpr size_t kShown = 5;
  std::vector<std::string> shown;
  for (auto word = words.begin(); word != words.end() && shown.size() < kShown; ++word) {
    shown.push_back(Quote(*word));
  }
  const size_t rest = words.size() - shown.size();
  return Join(shown, ", ") + (rest > 0 ? " and " + std::to_string(rest) + " more" : "");
}

}  // namespace jebena
