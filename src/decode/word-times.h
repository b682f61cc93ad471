// When each word was said. A decoder's word labels need not stand where the words do, so the
// phones of the alignment are matched against the pronunciations of the words.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "decode/phone-segments.h"
#include "fst/pronunciations.h"

namespace jebena {

struct WordSegment {
  int word = 0;
  int start = 0;
  int frames = 0;

  bool operator==(const WordSegment&) const = default;
};

struct WordTimes {
  std::vector<WordSegment> words;  // Without optional silence.
  bool is_partial = false;         // The phones end inside a word.
};

class WordTimer {
 public:
  explicit WordTimer(const std::vector<Pronunciation>& lexicon);

  // Where several readings fit, earlier words are shorter. If none does, that is an ItemError.
  [[nodiscard]] WordTimes Time(std::span<const PhoneSegment> phones,
                               std::span<const int> words) const;

 private:
  [[nodiscard]] std::span<const Pronunciation> PronunciationsOf(int word) const;
  [[nodiscard]] bool BeginsSomeWord(std::span<const PhoneSegment> phones) const;

  std::unordered_map<int, std::vector<Pronunciation>> lexicon_;
};

}  // namespace jebena
