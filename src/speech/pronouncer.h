// From a transcript as people write it to the phones of a recognizer. A word that its lexicon lacks
// is spelled, or gets a guess.
#pragma once

#include <optional>
#include <unordered_map>

#include "exchange/vosk/language.h"
#include "lang/lexicon-extension.h"
#include "speech/recognizer-folder.h"
#include "speech/transcript-graph.h"
#include "text/text-rule.h"
#include "text/tokens.h"

namespace jebena {

class Pronouncer {
 public:
  explicit Pronouncer(const RecognizerFolder& folder);
  explicit Pronouncer(const VoskLanguage& language);
  Pronouncer(const Pronouncer&) = delete;
  Pronouncer& operator=(const Pronouncer&) = delete;

  [[nodiscard]] int silence() const { return silence_; }
  [[nodiscard]] bool has_letters() const { return has_letters_; }
  // Without its position in the word.
  [[nodiscard]] const std::string& NameOf(int phone) const;

  // A word keeps the case that it is written in. Markup, as [noise], is left out unless the lexicon
  // has it.
  std::vector<SpokenWord> Pronounce(std::string_view transcript);

 private:
  void IndexLexicon();
  std::vector<std::vector<int>> PronunciationsOf(const std::string& word);
  [[nodiscard]] std::optional<std::vector<int>> Spell(const std::string& word) const;

  SymbolTable words_;
  SymbolTable phones_;
  std::vector<Pronunciation> lexicon_;
  std::optional<WordBoundaries> boundaries_;  // If the model's phones have positions.
  std::optional<Tokens> tokens_;
  int silence_ = 0;
  bool has_letters_ = false;
  TextRule normalize_;
  std::optional<LexiconExtension> guesser_;
  std::unordered_map<std::string, std::vector<std::vector<int>>> known_;  // Grows by the guesses.
};

}  // namespace jebena
