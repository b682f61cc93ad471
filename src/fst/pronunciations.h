// The lexicon in numbers, as in Kaldi's align_lexicon.int: one `word word phone...` per line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jebena {

struct Pronunciation {
  int word = 0;          // 0 for optional silence.
  int written_word = 0;  // What stands for it in a result: nearly always the same.
  std::vector<int> phones;
};

// Takes an extended file name.
std::vector<Pronunciation> ReadPronunciations(std::string_view name);

// The content of a file.
std::string PronunciationsToText(const std::vector<Pronunciation>& lexicon);

}  // namespace jebena
