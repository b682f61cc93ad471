// A decoder spells a word that its vocabulary lacks in pieces of one letter: `cat` is `c+ +a+ +t`.
// A words.txt has such pieces if it has the symbol that leads into them.
#pragma once

#include <string>
#include <string_view>

#include "fst/symbol-map.h"

namespace jebena {

inline constexpr std::string_view kSpellingSymbol = "#spelling";

// Of a letter in its word.
enum class WordPosition { kBegin, kInternal, kEnd, kSingleton };

// What a symbol of words.txt adds to the text. A whole word is a singleton.
struct WordPiece {
  std::string_view text;
  WordPosition position = WordPosition::kSingleton;

  static WordPiece Parse(std::string_view symbol);
  // As Parse, but in a table without pieces `c+` is a word like any other.
  static WordPiece Of(const SymbolTable& words, int id);

  [[nodiscard]] std::string Symbol() const;
  [[nodiscard]] bool begins_word() const {
    return position == WordPosition::kBegin || position == WordPosition::kSingleton;
  }
  [[nodiscard]] bool ends_word() const {
    return position == WordPosition::kEnd || position == WordPosition::kSingleton;
  }
};

}  // namespace jebena
