// Turns a transcript into the words that a recognizer is trained on and scored against.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/tokenizer.h"
#include "text/words.h"

namespace jebena {

struct NormalizedText {
  // Why it cannot be trained on, if so.
  [[nodiscard]] std::optional<std::string> Fault() const;

  std::vector<std::string> words;
  std::string unspellable;  // The first such word, if any.
};

class Normalizer {
 public:
  // For a recognizer whose units are letters.
  Normalizer() = default;

  // Writes words as this lexicon spells them.
  explicit Normalizer(std::span<const std::string> lexicon);

  [[nodiscard]] NormalizedText Normalize(std::string_view text) const;

 private:
  [[nodiscard]] std::optional<std::string> FindField(const std::string& field) const;
  // Nothing unless the lexicon has every part.
  [[nodiscard]] std::vector<std::string> FindHyphenatedParts(std::string_view word) const;
  // Appends the longest word of the lexicon that `tokens` begin with, or else the first token.
  // Returns the number of tokens used.
  size_t AppendLongest(std::span<const Token> tokens, NormalizedText& text) const;

  Vocabulary words_;
  std::unordered_map<std::string, std::string> spellings_;  // By normal form.
  size_t max_tokens_ = 0;                                   // In one word.
};

}  // namespace jebena
