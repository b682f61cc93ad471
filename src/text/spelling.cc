#include "text/spelling.h"

#include "text/characters.h"
#include "text/unicode.h"

namespace jebena {

using enum CharacterClass;

std::vector<std::string> CodePoints(std::string_view word) {
  std::vector<std::string> letters;
  for (const char32_t c : FromUtf8(word)) letters.push_back(ToUtf8({&c, 1}));
  return letters;
}

std::vector<std::string> SoundingLetters(std::string_view word) {
  std::vector<std::string> letters;
  for (const char32_t c : FromUtf8(word)) {
    if (ClassOf(c) == kPunctuation || ClassOf(c) == kJoiner) continue;
    const std::u32string whole(1, c);
    for (const char32_t letter : IsHangulSyllable(c) ? Nfd(whole) : whole) {
      letters.push_back(ToUtf8({&letter, 1}));
    }
  }
  return letters;
}

std::vector<std::string> JoinUnspaced(std::span<const std::string> words) {
  std::vector<std::string> joined;
  bool after_unspaced = false;
  for (const std::string& word : words) {
    std::u32string bases = IsUtf8(word) ? FromUtf8(word) : U"";
    std::erase_if(bases, [](char32_t c) { return ClassOf(c) == kMark; });
    if (after_unspaced && !bases.empty() && ClassOf(bases.front()) == kUnspacedLetter) {
      joined.back() += word;
    } else {
      joined.push_back(word);
    }
    after_unspaced = !bases.empty() && ClassOf(bases.back()) == kUnspacedLetter;
  }
  return joined;
}

std::vector<std::string> Characters(std::span<const std::string> words) {
  std::vector<std::string> characters;
  for (const std::string& word : JoinUnspaced(words)) {
    if (!characters.empty()) characters.emplace_back(" ");
    if (IsUtf8(word)) {
      for (std::string& letter : CodePoints(word)) characters.push_back(std::move(letter));
    } else {
      for (const char byte : word) characters.emplace_back(1, byte);
    }
  }
  return characters;
}

}  // namespace jebena
