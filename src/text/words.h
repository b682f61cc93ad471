// What a word is, in all text that users write: it lies between any of Unicode's spaces, and is
// compared in NFC. Text that is not UTF-8 is split at ASCII's spaces and compared as bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace jebena {

using Sentence = std::vector<std::string>;

// In NFC.
Sentence SplitWords(std::string_view text);

// `text` in NFC, with one ASCII space between its words.
std::string TidyWords(std::string_view text);

// The words of a symbol table. Other tools wrote it, so they may be in any normal form or in
// another encoding, and may have spaces such as the no-break space inside.
class Vocabulary {
 public:
  void Add(const std::string& word);

  [[nodiscard]] bool empty() const { return words_.empty(); }

  // The word as the vocabulary spells it. The same bytes come before the same NFC.
  [[nodiscard]] std::optional<std::string> Find(std::string_view word) const;

  // As Find, but a word that it lacks is given in NFC.
  [[nodiscard]] std::string Spelling(std::string_view word) const;

  // The spellings of the words of `text`.
  [[nodiscard]] Sentence Split(std::string_view text) const;

  // Throws unless `word` is UTF-8, or the vocabulary has these very bytes.
  void CheckEncoding(std::string_view word) const;

 private:
  std::unordered_set<std::string> words_;
  std::unordered_map<std::string, std::string> by_nfc_;  // Only those that are not in NFC.
};

}  // namespace jebena
