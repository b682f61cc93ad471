#include "text/words.h"

#include "base/text.h"
#include "text/unicode.h"

namespace jebena {

Sentence SplitWords(std::string_view text) { return Vocabulary().Split(text); }

std::string TidyWords(std::string_view text) { return Join(SplitWords(text), " "); }

void Vocabulary::Add(const std::string& word) {
  words_.insert(word);
  if (std::string normal = Nfc(word); normal != word) by_nfc_.emplace(std::move(normal), word);
}

std::optional<std::string> Vocabulary::Find(std::string_view word) const {
  std::string spelling = Spelling(word);
  return words_.contains(spelling) ? std::optional(std::move(spelling)) : std::nullopt;
}

std::string Vocabulary::Spelling(std::string_view word) const {
  if (std::string same(word); words_.contains(same)) return same;
  std::string normal = Nfc(word);
  const auto other = by_nfc_.find(normal);
  return other == by_nfc_.end() || words_.contains(normal) ? normal : other->second;
}

Sentence Vocabulary::Split(std::string_view text) const {
  Sentence words;
  for (const std::string_view field : Words(text)) {
    const std::vector<std::string_view> parts = SplitAtUnicodeSpaces(field);
    if ((parts.size() == 1 && parts[0] == field) || Find(field)) {
      words.push_back(Spelling(field));
    } else {
      for (const std::string_view part : parts) words.push_back(Spelling(part));
    }
  }
  return words;
}

void Vocabulary::CheckEncoding(std::string_view word) const {
  if (!IsUtf8(word) && !Find(word)) RequireUtf8(word);
}

}  // namespace jebena
