#include "graphs/lexicon.h"

#include <algorithm>
#include <locale>

#include "base/text.h"
#include "graphs/symbols.h"
#include "io/lines.h"

namespace jebena {
namespace {

bool IsNumeral(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view WithoutVariantNumber(std::string_view word) {
  const size_t open = word.rfind('(');
  if (open == 0 || open == std::string_view::npos || !word.ends_with(')')) return word;
  return IsNumeral(word.substr(open + 1, word.size() - open - 2)) ? word.substr(0, open) : word;
}

Phones ParsePhones(std::string_view word, std::string_view text) {
  Phones phones;
  for (const std::string_view phone : Words(text)) {
    // In a word like C#, the sign is a letter.
    if (phone == "#" && word.find('#') == std::string_view::npos) break;
    Require(phone != kEpsilonSymbol && !(phone.starts_with('#') && IsNumeral(phone.substr(1))),
            "{} is reserved, and cannot be a phone", Quote(phone));
    Require(phone.find('.') == std::string_view::npos || !TryParse<float>(phone),
            "expected a phone, found the number {}; remove the probabilities", phone);
    phones.emplace_back(phone);
  }
  Require(!phones.empty(), "expected a word and its phones, found only {}", Quote(word));
  return phones;
}

}  // namespace

Lexicon ReadLexicon(std::string_view name) {
  Lexicon lexicon;
  ForEachLine(name, [&](std::string_view line) {
    const FirstWord fields = SplitFirstWord(line);
    const std::string_view word = WithoutVariantNumber(fields.word);
    if (line.starts_with(";;;") || IsSentenceMark(word)) return;
    Require(IsWord(word), "{} is reserved, and cannot be a word", Quote(word));
    lexicon[std::string(word)].insert(ParsePhones(word, fields.rest));
  });
  Require(!lexicon.empty(), "{}: the lexicon has no words", name);
  return lexicon;
}

std::string LexiconToText(const Lexicon& lexicon) {
  std::string text;
  for (const auto& [word, pronunciations] : lexicon) {
    // A word that ends as a variant does gets a number of its own, for the reader to take off.
    const std::string_view variant = WithoutVariantNumber(word) == word ? "" : "(1)";
    for (const Phones& phones : pronunciations) {
      text += fmt::format("{}{} {}\n", word, variant, Join(phones, " "));
    }
  }
  return text;
}

Phones Spell(std::string_view word) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  Phones letters;
  for (std::string_view rest = word; !rest.empty(); rest.remove_prefix(letters.back().size())) {
    const auto* bytes = reinterpret_cast<const char8_t*>(rest.data());
    std::mbstate_t state{};
    const int length = utf8.length(state, bytes, bytes + rest.size(), 1);
    Require(length > 0, "the word that begins with {} is not UTF-8", Quote(Join(letters, "")));
    letters.emplace_back(rest.substr(0, length));
  }
  return letters;
}

}  // namespace jebena
