// The syntax of a lexicon file: its encoding and separator, its cells, and the forms of a field.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/words.h"

namespace jebena {

struct LexiconRow {
  std::string place;  // `file:line`
  std::string text;
  std::vector<Sentence> cells;  // None is empty.
  bool is_spelled_out = false;  // The phones are the word's characters.
  bool is_marked = false;       // It begins as a comment does.
};

std::vector<LexiconRow> ReadLexiconRows(std::string_view name);

std::string_view WithoutVariantNumber(std::string_view word);  // `cat` for `cat(2)`.
bool IsBareCommentMark(std::string_view field);                // `#`, `##` or `;;;`

// Numbers are probabilities, but also phones, as in X-SAMPA.
bool IsNumeral(std::string_view field);                 // Only digits.
bool IsDecimal(std::string_view field);                 // As 1.0, 0,5 or 1e-05, which no phone is.
std::optional<float> NumberIn(std::string_view field);  // The value of either.

}  // namespace jebena
