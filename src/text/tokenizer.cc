#include "text/tokenizer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "text/characters.h"
#include "text/unicode.h"

namespace jebena {
namespace {

using enum CharacterClass;

// In NFC, with plain apostrophes and hyphens, and nothing ignorable.
std::u32string Clean(std::string_view text) {
  std::u32string clean;
  for (const char32_t c : Nfc(FromUtf8(text))) {
    if (ClassOf(c) != kIgnorable) clean += PlainForm(c);
  }
  return Nfc(clean);
}

// Of the markup at the start of `text`, or 0. With a space after it, < is a sign.
size_t MarkupLength(std::u32string_view text) {
  const size_t bracket = std::u32string_view(U"[<{").find(text[0]);
  if (bracket == std::u32string_view::npos) return 0;
  const size_t end = text.find(U"]>}"[bracket]);
  if (end == std::u32string_view::npos) return 0;
  return text[0] == U'<' && ClassOf(text[1]) == kSpace ? 0 : end + 1;
}

// Whether this punctuation belongs to the word around it.
bool IsInsideWord(char32_t before, char32_t c, char32_t after) {
  constexpr char32_t kGershayim = U'\u05f4';  // In Hebrew's acronyms.
  if (c == U'\'' || c == U'-' || c == kGershayim) {
    return ClassOf(after) == kLetter || ClassOf(after) == kUnspellable;
  }
  if (c == U'·') return (before == U'l' || before == U'L') && (after == U'l' || after == U'L');
  return (c == U'.' || c == U',' || c == U':') && IsDigit(before) && IsDigit(after);
}

// Takes the word at the start of `text` off it.
std::u32string TakeWord(std::u32string_view& text) {
  const bool unspaced = ClassOf(text[0]) == kUnspacedLetter;
  std::u32string word(1, text[0]);
  for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
    const char32_t c = text[0];
    const char32_t after = text.size() > 1 ? text[1] : 0;
    const CharacterClass role = ClassOf(c);
    if (role == kJoiner) {
      if (!unspaced) word += c;
      continue;
    }
    const bool continues = role == kLetter || (role == kUnspellable && MarkupLength(text) == 0) ||
                           (role == kPunctuation && IsInsideWord(word.back(), c, after) &&
                            MarkupLength(text.substr(1)) == 0);
    if (role != kMark && (unspaced || !continues)) break;
    word += c;
  }
  return word;
}

// In lower case, without the joiners that make no difference.
std::u32string NormalWord(std::u32string word) {
  // Either step may reorder marks, and so give a joiner other neighbours.
  for (std::u32string old; word != old;) {
    old = std::exchange(word, {});
    for (size_t i = 0; i < old.size(); ++i) {
      if (ClassOf(old[i]) != kJoiner || JoinerMatters(word.back(), old[i], old[i + 1])) {
        word += old[i];
      }
    }
    word = LowerCase(word);
  }
  return word;
}

// Takes the token at the start of `text` off it, or else one character.
std::optional<Token> TakeToken(std::u32string_view& text) {
  if (const size_t length = MarkupLength(text); length > 0) {
    const std::u32string markup = LowerCase(text.substr(0, length));
    text.remove_prefix(length);
    return Token{ToUtf8(markup), Token::Kind::kMarkup};
  }
  const CharacterClass role = ClassOf(text[0]);
  if (role != kLetter && role != kUnspacedLetter && role != kUnspellable) {
    text.remove_prefix(1);
    return std::nullopt;
  }
  const std::u32string word = NormalWord(TakeWord(text));
  const bool spellable = std::ranges::count(word, kUnspellable, ClassOf) == 0;
  return Token{ToUtf8(word), spellable ? Token::Kind::kWord : Token::Kind::kUnspellable};
}

}  // namespace

std::vector<Token> Tokenize(std::string_view text) {
  const std::u32string clean = Clean(text);
  std::vector<Token> tokens;
  bool attached = false;
  for (std::u32string_view rest = clean; !rest.empty();) {
    const std::optional<Token> token = TakeToken(rest);
    if (token) tokens.emplace_back(*token).attached = attached;
    attached = token.has_value();
  }
  return tokens;
}

std::vector<std::string> SplitFields(std::string_view text) {
  const std::u32string characters = FromUtf8(text);
  std::vector<std::string> fields;
  for (std::u32string_view rest = characters; !rest.empty();) {
    size_t length = 0;
    while (length < rest.size() && ClassOf(rest[length]) != kSpace) {
      length += std::max<size_t>(1, MarkupLength(rest.substr(length)));
    }
    if (length > 0) fields.push_back(ToUtf8(rest.substr(0, length)));
    rest.remove_prefix(std::max<size_t>(1, length));
  }
  return fields;
}

std::string Fold(std::string_view word) { return ToUtf8(LowerCase(Clean(word))); }

std::string TrimPunctuation(std::string_view word) {
  const std::u32string characters = Nfc(FromUtf8(word));
  std::u32string_view rest = characters;
  while (!rest.empty() && ClassOf(rest.front()) == kPunctuation) {
    if (MarkupLength(rest) > 0) return ToUtf8(rest);  // [noise] is not the word noise.
    rest.remove_prefix(1);
  }
  while (!rest.empty() && ClassOf(rest.back()) == kPunctuation) rest.remove_suffix(1);
  return ToUtf8(rest);
}

}  // namespace jebena
