// Splitting, parsing and quoting of text. Nothing here depends on the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jebena {

constexpr bool IsSpace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsControl(int c) { return (c >= 0 && c < ' ') || c == '\x7f'; }

std::string_view Trim(std::string_view text);

// The pieces between separators, empty ones included.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The runs of characters other than white space.
std::vector<std::string_view> Words(std::string_view text);

struct FirstWord {
  std::string_view word;
  std::string_view rest;  // Trimmed.
};
FirstWord SplitFirstWord(std::string_view text);

std::string Join(const std::vector<std::string>& pieces, std::string_view separator);

// What follows the last slash.
std::string_view BaseName(std::string_view path);

// The number that the whole of `text` spells. Defined for int, int64_t, float and double.
template <class Number>
std::optional<Number> TryParse(std::string_view text);

// Likewise, but throws an Error that quotes `text`.
template <class Number>
Number Parse(std::string_view text);

// Numbers between separators; an empty text gives none.
template <class Number>
std::vector<Number> ParseList(std::string_view text, char separator) {
  std::vector<Number> numbers;
  if (text.empty()) return numbers;
  for (const std::string_view piece : Split(text, separator)) {
    numbers.push_back(Parse<Number>(Trim(piece)));
  }
  return numbers;
}

// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
bool MatchesPattern(std::string_view text, std::string_view pattern);

// `text` with each control character written as \xNN.
std::string EscapeControls(std::string_view text);

// `text` in double quotes for a message, cut short if it is long.
std::string Quote(std::string_view text);

// `word` as a shell would read it back.
std::string ShellQuote(std::string_view word);

}  // namespace jebena
