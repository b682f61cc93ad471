#include "base/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <type_traits>

#include "base/error.h"
#include "base/invisible-characters.h"

namespace jebena {
namespace {

constexpr std::string_view kSpaces = " \t\n\v\f\r";

}  // namespace

std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

FirstWord SplitFirstWord(std::string_view text) {
  text = Trim(text);
  const size_t end = std::min(text.find_first_of(kSpaces), text.size());
  return {text.substr(0, end), Trim(text.substr(end))};
}

std::vector<std::string_view> Words(std::string_view text) {
  std::vector<std::string_view> words;
  for (FirstWord next = SplitFirstWord(text); !next.word.empty();
       next = SplitFirstWord(next.rest)) {
    words.push_back(next.word);
  }
  return words;
}

std::string Join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) joined += separator;
    joined += pieces[i];
  }
  return joined;
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

template <class Number>
std::optional<Number> TryParse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end()) return std::nullopt;
  if constexpr (std::is_same_v<Number, float>) {
    // Doubles too small for a float, such as 1e-60, are common in text matrices.
    if (failure == std::errc::result_out_of_range) {
      const std::optional<double> wide = TryParse<double>(text);
      if (wide && *wide > -1 && *wide < 1) return static_cast<float>(*wide);
    }
  }
  if (failure != std::errc()) return std::nullopt;
  return number;
}

template <class Number>
Number Parse(std::string_view text) {
  if (const std::optional<Number> number = TryParse<Number>(text)) return *number;
  throw Error("expected {}, found {}", std::is_integral_v<Number> ? "an integer" : "a number",
              Quote(text));
}

template std::optional<int> TryParse(std::string_view);
template std::optional<int64_t> TryParse(std::string_view);
template std::optional<float> TryParse(std::string_view);
template std::optional<double> TryParse(std::string_view);
template int Parse(std::string_view);
template int64_t Parse(std::string_view);
template float Parse(std::string_view);
template double Parse(std::string_view);

bool MatchesPattern(std::string_view text, std::string_view pattern) {
  const std::vector<std::string_view> literals = Split(pattern, '*');
  if (literals.size() == 1) return text == pattern;
  if (!text.starts_with(literals.front())) return false;
  text.remove_prefix(literals.front().size());
  for (size_t i = 1; i + 1 < literals.size(); ++i) {
    const size_t found = text.find(literals[i]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + literals[i].size());
  }
  return text.ends_with(literals.back());
}

std::string EscapeControls(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (IsControl(c) && c != '\t') {
      escaped += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 200;
  constexpr size_t kLongestCharacter = 4;
  size_t end = std::min(text.size(), kLongest);
  // Not in the middle of a character.
  while (end < text.size() && end > kLongest - kLongestCharacter && (text[end] & 0xc0) == 0x80)
    --end;
  return fmt::format("\"{}{}\"", ShowInvisibleCharacters(EscapeControls(text.substr(0, end))),
                     end < text.size() ? "..." : "");
}

std::string ShellQuote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("[]~#^_-+=:.,/").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  if (word.find('\'') != std::string_view::npos &&
      word.find_first_of("\"`$\\") == std::string_view::npos) {
    return fmt::format("\"{}\"", word);
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace jebena
