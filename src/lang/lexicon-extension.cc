#include "lang/lexicon-extension.h"

#include <algorithm>

#include "base/limits.h"
#include "base/log.h"
#include "io/lines.h"
#include "lang/missing-words.h"
#include "lang/symbols.h"
#include "text/normalizer.h"
#include "text/unicode.h"

namespace jebena {
namespace {

std::string InUpperCase(std::string_view word) { return ToUtf8(UpperCase(FromUtf8(word))); }

// By a sample.
bool AreMostlyUpperCase(const std::vector<std::string>& words) {
  int lead = 0;
  for (size_t i = 0; i < words.size(); i += 1 + words.size() / 1000) {
    if (!IsUtf8(words[i])) continue;
    lead += InUpperCase(words[i]) != words[i] ? -1 : Fold(words[i]) != words[i] ? 1 : 0;
  }
  return lead > 0;
}

}  // namespace

LexiconExtension::LexiconExtension(const SymbolTable& words, const SymbolTable& phones,
                                   const std::vector<Pronunciation>& known,
                                   std::set<int> silence_phones)
    : words_(words), phones_(phones), known_(known), silence_phones_(std::move(silence_phones)) {
  Require(words.next_number() <= kMaxDim, "the numbers of words must be below {}", kMaxDim);
  first_by_word_.resize(words.next_number());
  for (const Pronunciation& entry : known) {
    if (!FindWord(words, words.SymbolOf(entry.word))) continue;
    if (first_by_word_[entry.word] == nullptr) first_by_word_[entry.word] = &entry;
  }
}

std::vector<std::string> LexiconExtension::AllWords() const {
  std::vector<std::string> all;
  for (const auto& [id, word] : words_.symbols()) {
    if (first_by_word_[id] != nullptr) all.push_back(word);
  }
  for (const auto& [word, pronunciations] : added_) all.push_back(word);
  return all;
}

bool LexiconExtension::Has(const std::string& word) const {
  const std::optional<int> id = words_.Find(word);
  return (id && first_by_word_[*id] != nullptr) || added_.contains(word);
}

Phones LexiconExtension::NamesOf(std::span<const int> phones) const {
  Phones names;
  for (const int phone : phones) names.push_back(phones_.SymbolOf(phone));
  return names;
}

void LexiconExtension::ReadLexicon(const std::string& name) {
  const Normalizer normalizer(AllWords());
  const auto known_form = [&](const std::string& word) -> const Pronunciation* {
    const Sentence normal = normalizer.Normalize(word).words;
    const bool is_same = normal.size() == 1 && IsUtf8(normal[0]) && Fold(normal[0]) == Fold(word);
    const std::optional<int> id = is_same ? words_.Find(normal[0]) : std::nullopt;
    return id ? first_by_word_[*id] : nullptr;
  };
  const auto is_phone = [&](const std::string& part) {
    return phones_.Find(part).value_or(kEpsilon) != kEpsilon && !part.starts_with('#');
  };
  for (const auto& [word, pronunciations] : jebena::ReadLexicon(name)) {
    const Pronunciation* old = known_form(word);
    for (const auto& [parts, weights] : pronunciations) {
      const auto non_phone = std::ranges::find_if_not(parts, is_phone);
      Phones phones = non_phone == parts.end() ? parts : Phones();
      for (auto part = parts.begin(); non_phone != parts.end() && part != parts.end(); ++part) {
        const Pronunciation* like = known_form(*part);
        Require(like != nullptr,
                "{}: the word {}: {} is not a phone of the model, such as {}; nor are these all "
                "words that it knows",
                name, Quote(word), Quote(*non_phone), Quote(NamesOf(known_.back().phones).front()));
        std::ranges::copy(NamesOf(like->phones), std::back_inserter(phones));
      }
      added_[old != nullptr ? words_.SymbolOf(old->word) : word][phones] = weights;
    }
  }
}

std::vector<Sentence> LexiconExtension::ReadText(const std::string& name, Spelling spelling) {
  const std::vector<std::string> all = AllWords();
  const bool normalizes = spelling == Spelling::kNormalized;
  const bool capitalizes = normalizes && AreMostlyUpperCase(all);
  const Normalizer normalizer(normalizes ? all : std::span<const std::string>());
  std::vector<Sentence> sentences;
  std::set<std::string> unpronounceable;
  ForEachLine(name, [&](std::string_view line) {
    NormalizedText text =
        normalizes ? normalizer.Normalize(line) : NormalizedText{SplitWords(line)};
    std::erase_if(text.words, IsSentenceMark);
    for (std::string& word : text.words) {
      if (!text.unspellable.empty() || Has(word)) continue;
      RequireUtf8(word);
      if (capitalizes) word = InUpperCase(word);
      if (!Has(word) && !Guess(word)) text.unspellable = word;
    }
    if (!text.unspellable.empty()) unpronounceable.insert(text.unspellable);
    if (!text.Fault()) sentences.push_back(std::move(text.words));
  });
  if (!unpronounceable.empty()) {
    const std::string fault = fmt::format(
        "no pronunciation can be guessed for {}; write it in words, or give one with --lexicon",
        QuoteSome(unpronounceable));
    Require(!sentences.empty(), "{}: {}", name, fault);
    Warn("{}: some lines are left out, as {}", name, fault);
  }
  Require(!sentences.empty(), "{}: it has no sentence to learn from", name);
  return sentences;
}

void LexiconExtension::AddWords(const SymbolTable& words, std::string_view source) {
  std::set<std::string> missing;
  for (const auto& [id, word] : words.symbols()) {
    if (!IsWord(word) || Has(word)) continue;
    const std::vector<Token> tokens = IsUtf8(word) ? Tokenize(word) : std::vector<Token>();
    const bool is_spoken =
        std::ranges::count(tokens, Token::Kind::kWord, &Token::kind) == Size(tokens);
    if (!is_spoken || !Guess(word)) missing.insert(word);
  }
  if (!missing.empty()) {
    Warn("{}: left out the words for which no pronunciation can be guessed: {}", source,
         QuoteSome(missing));
  }
}

std::optional<std::vector<int>> LexiconExtension::GuessPhones(const std::string& word) {
  if (!guesser_) {
    std::vector<GraphemeToPhoneme::Example> examples;
    const auto is_silence = [&](int phone) { return silence_phones_.contains(phone); };
    for (const Pronunciation& entry : known_) {
      if (first_by_word_[entry.word] == nullptr || std::ranges::any_of(entry.phones, is_silence))
        continue;
      examples.push_back({words_.SymbolOf(entry.word), entry.phones});
    }
    guesser_ = std::make_unique<GraphemeToPhoneme>(std::move(examples));
  }
  return guesser_->Guess(word);
}

bool LexiconExtension::Guess(const std::string& word) {
  const std::optional<std::vector<int>> phones = GuessPhones(word);
  if (phones) added_[word] = guessed_[word] = {{NamesOf(*phones), {}}};
  return phones.has_value();
}

}  // namespace jebena
