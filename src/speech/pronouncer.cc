#include "speech/pronouncer.h"

#include "lang/lang.h"
#include "lang/symbols.h"
#include "text/spelling.h"
#include "text/unicode.h"

namespace jebena {

Pronouncer::Pronouncer(const RecognizerFolder& folder) {
  const RecognizerFolder lang(folder.PathOf("lang"));
  words_ = SymbolTable::Read(lang.PathOf(lang::kWords));
  phones_ = SymbolTable::Read(lang.PathOf(lang::kPhones));
  lexicon_ = ReadPronunciations(lang.PathOf(lang::kPronunciations));
  const std::set<int> silence = ReadLabels(lang.PathOf(lang::kOptionalSilence));
  Require(silence.size() == 1, "{}: expected one phone", lang.PathOf(lang::kOptionalSilence));
  silence_ = *silence.begin();
  if (folder.Has("tokens.txt")) tokens_.emplace(folder.PathOf("tokens.txt"));
  const std::string rule = folder.Has("text.conf") ? ReadRuleName(folder.PathOf("text.conf")) : "";
  has_letters_ = rule.starts_with("letters");
  normalize_ = MakeTextRule(has_letters_ ? rule : "lexicon", WordsOf(words_));
  guesser_.emplace(words_, phones_, lexicon_, silence);
  IndexLexicon();
}

Pronouncer::Pronouncer(const VoskLanguage& language)
    : words_(language.graphs.words),
      phones_(language.PlainPhoneNames()),
      lexicon_(language.PlainLexicon()),
      boundaries_(language.boundaries),
      normalize_(MakeTextRule("lexicon", WordsOf(words_))) {
  const Pronunciation& pause = language.lexicon.front();
  Require(pause.word == kEpsilon, "the model has no silence between words, and cannot align");
  silence_ = pause.phones.front();
  guesser_.emplace(words_, phones_, lexicon_, language.PlainSilencePhones());
  IndexLexicon();
}

void Pronouncer::IndexLexicon() {
  for (const Pronunciation& entry : lexicon_) {
    const std::string& word = words_.SymbolOf(entry.word);
    if (FindWord(words_, word) && !entry.phones.empty()) known_[word].push_back(entry.phones);
  }
}

const std::string& Pronouncer::NameOf(int phone) const {
  return phones_.SymbolOf(boundaries_ ? boundaries_->PlainPhoneOf(phone) : phone);
}

std::vector<SpokenWord> Pronouncer::Pronounce(std::string_view transcript) {
  RequireUtf8(transcript);
  std::vector<SpokenWord> spoken;
  for (const std::string& field : SplitFields(transcript)) {
    const std::vector<std::string> words = normalize_(field).words;
    const std::string written = TrimPunctuation(field);
    for (const std::string& word : words) {
      const bool is_as_written = words.size() == 1 && Fold(written) == Fold(word);
      spoken.push_back({is_as_written ? written : word, PronunciationsOf(word)});
    }
  }
  return spoken;
}

std::vector<std::vector<int>> Pronouncer::PronunciationsOf(const std::string& word) {
  const auto [entry, is_new] = known_.try_emplace(word);
  if (is_new && !Normalizer().Normalize(word).Fault()) {
    if (auto phones = has_letters_ ? Spell(word) : guesser_->GuessPhones(word))
      entry->second.push_back(std::move(*phones));
  }
  std::vector<std::vector<int>> all = entry->second;
  if (!boundaries_) return all;
  for (std::vector<int>& phones : all) phones = boundaries_->InWord(phones);
  return all;
}

std::optional<std::vector<int>> Pronouncer::Spell(const std::string& word) const {
  std::vector<int> phones;
  for (const std::string& letter : tokens_ ? tokens_->Spell(word) : SoundingLetters(word)) {
    const std::optional<int> phone = phones_.Find(letter);
    if (!phone) return std::nullopt;
    phones.push_back(*phone);
  }
  return phones.empty() ? std::nullopt : std::optional(phones);
}

}  // namespace jebena
