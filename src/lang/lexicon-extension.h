// Adds words to the lexicon of a trained model, whose phones must stay as they are. A word gets the
// user's pronunciations, or else a guess.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "fst/pronunciations.h"
#include "fst/symbol-map.h"
#include "lang/grapheme-to-phoneme.h"
#include "lang/lexicon.h"
#include "text/words.h"

namespace jebena {

class LexiconExtension {
 public:
  // All three must outlive this. `known` has the numbers of the two tables. Words with one of the
  // `silence_phones` teach nothing about spelling.
  LexiconExtension(const SymbolTable& words, const SymbolTable& phones,
                   const std::vector<Pronunciation>& known, std::set<int> silence_phones);

  // A pronunciation is phones of the model, or else known words that together sound like it.
  void ReadLexicon(const std::string& name);

  enum class Spelling { kNormalized, kAsWritten };

  // The sentences of a plain text, with their words as the lexicon writes them. Lines that cannot
  // be pronounced are left out, with a warning.
  std::vector<Sentence> ReadText(const std::string& name, Spelling spelling);

  // Guesses where need be. Warns, in the name of `source`, of the words for which that fails.
  void AddWords(const SymbolTable& words, std::string_view source);

  // It is not added.
  std::optional<std::vector<int>> GuessPhones(const std::string& word);

  // All that is new: words, and pronunciations of known ones.
  [[nodiscard]] const Lexicon& added() const { return added_; }
  [[nodiscard]] const Lexicon& guessed() const { return guessed_; }

 private:
  [[nodiscard]] std::vector<std::string> AllWords() const;
  [[nodiscard]] bool Has(const std::string& word) const;
  [[nodiscard]] Phones NamesOf(std::span<const int> phones) const;
  bool Guess(const std::string& word);

  const SymbolTable& words_;
  const SymbolTable& phones_;
  const std::vector<Pronunciation>& known_;
  std::set<int> silence_phones_;
  std::vector<const Pronunciation*> first_by_word_;
  std::unique_ptr<GraphemeToPhoneme> guesser_;  // Made when it is first needed.
  Lexicon added_;
  Lexicon guessed_;
};

}  // namespace jebena
