#include "lang/lexicon.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "lang/lexicon-lines.h"
#include "lang/lexicon-rows.h"
#include "lang/missing-words.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

constexpr int kWithSilence = 4;  // The numbers of lexiconp_silprob.txt.

// The numbers before the phones, as far as this line alone shows them.
int EvidentNumbers(const LexiconLine& line) {
  int count = line.number_columns;
  for (int i = 0; i < Size(line.fields) && NumberIn(line.fields[i]); ++i) {
    if (IsDecimal(line.fields[i])) count = std::max(count, i + 1);
  }
  return count;
}

bool BeginsWithOne(const LexiconLine& line) {
  return line.fields.size() > 1 && line.fields[0] == "1" && !line.is_spelled_out;
}

// Tells probabilities from phones. Spreadsheets write 1.0 as 1, which is also a phone of X-SAMPA.
class NumberColumns {
 public:
  explicit NumberColumns(const std::vector<LexiconLine>& lines) {
    bool all_begin_with_one = true;
    for (const LexiconLine& line : lines) {
      const int evident = EvidentNumbers(line);
      most_ = std::max(most_, evident);
      all_begin_with_one &= BeginsWithOne(line) && !NumberIn(line.fields[1]);
      some_lack_numbers_ |= evident == 0 && !BeginsWithOne(line);
    }
    if (all_begin_with_one) most_ = std::max(most_, 1);
    for (const LexiconLine& line : lines) {
      const auto phones = line.fields.begin() + Count(line);
      one_is_phone_ |= std::find(phones, line.fields.end(), "1") != line.fields.end();
    }
  }

  [[nodiscard]] int Count(const LexiconLine& line) const {
    if (line.number_columns > 0) return line.number_columns;
    const int evident = EvidentNumbers(line);
    if (evident == 0 && (most_ == 0 || !BeginsWithOne(line))) return 0;
    const bool has_four =
        most_ > 1 && Size(line.fields) > kWithSilence && NumberIn(line.fields[1]) <= 1 &&
        std::all_of(line.fields.begin(), line.fields.begin() + kWithSilence, NumberIn);
    return std::max(evident, has_four ? kWithSilence : 1);
  }

  [[nodiscard]] bool IsAmbiguous(const LexiconLine& line) const {
    return some_lack_numbers_ && one_is_phone_ && EvidentNumbers(line) == 0 && Count(line) > 0;
  }

 private:
  int most_ = 0;
  bool some_lack_numbers_ = false;
  bool one_is_phone_ = false;
};

PronunciationWeights ParseWeights(std::span<const std::string> fields) {
  if (fields.empty()) return {};
  Require(fields.size() == 1 || fields.size() == kWithSilence,
          "expected 1 or {} probabilities before the phones, found {}", kWithSilence,
          fields.size());
  const auto number = [&](int place) { return NumberIn(fields[place]).value_or(0); };
  PronunciationWeights weights{.probability = number(0)};
  Require(weights.probability > 0 && weights.probability <= 1,
          "a pronunciation's probability must be above 0 and at most 1, found {}", fields[0]);
  if (fields.size() == 1) return weights;
  Require(number(1) >= 0 && number(1) <= 1, "the probability of silence goes from 0 to 1, found {}",
          fields[1]);
  Require(number(2) >= 0 && number(3) >= 0, "a correction cannot be negative, found {} and {}",
          fields[2], fields[3]);
  // Dictionaries have 0 where nothing was estimated. Taken at its word, it would forbid paths.
  if (number(1) > 0 && number(1) < 1) weights.silence_after = number(1);
  if (number(2) > 0) weights.after_silence = number(2);
  if (number(3) > 0) weights.after_word = number(3);
  return weights;
}

void AddEntry(const LexiconLine& line, const NumberColumns& numbers, Lexicon& lexicon) {
  Require(!numbers.IsAmbiguous(line),
          "the 1 after {} may be a probability or a phone; write 1.0 as its probability",
          Quote(line.word));
  const std::span<const std::string> fields = line.fields;
  const int count = numbers.Count(line);
  const Phones phones(fields.begin() + count, fields.end());
  Require(!phones.empty(), "expected a word and its phones, found only {}", Quote(line.word));
  for (const std::string& phone : phones) {
    Require(phone != kEpsilonSymbol && !(phone.starts_with('#') && IsNumeral(phone.substr(1))),
            "{} is reserved, and cannot be a phone", Quote(phone));
    Require(!IsDecimal(phone), "expected a phone, found {}; probabilities come before the phones",
            phone);
  }
  const PronunciationWeights weights = ParseWeights(fields.first(count));
  PronunciationWeights& kept = lexicon[line.word].try_emplace(phones, weights).first->second;
  if (weights.probability > kept.probability) kept = weights;
}

// Words that cannot be in words.txt, for one warning.
class LeftOut {
 public:
  void Add(const LexiconLine& line) {
    if (words_.empty()) first_place_ = line.place;
    words_.insert(line.word);
  }

  [[nodiscard]] bool empty() const { return words_.empty(); }

  void Report(std::string_view kind) const {
    if (!words_.empty()) Warn("{}: left out {}: {}", first_place_, kind, QuoteSome(words_));
  }

 private:
  std::string first_place_;
  std::set<std::string> words_;
};

}  // namespace

Lexicon ReadLexicon(std::string_view name) {
  const std::vector<LexiconLine> lines = ReadLexiconLines(name);
  const NumberColumns numbers(lines);
  Lexicon lexicon;
  LeftOut reserved;
  LeftOut phrases;
  for (const LexiconLine& line : lines) {
    if (!IsWord(line.word)) {
      reserved.Add(line);
    } else if (line.word.find(' ') != std::string::npos) {
      phrases.Add(line);
    } else {
      WithContext(line.place, [&] { AddEntry(line, numbers, lexicon); });
    }
  }
  Require(!lexicon.empty() || phrases.empty(),
          "{}: every word has spaces in it; the word comes first, and then its phones", name);
  reserved.Report("the symbols that are reserved");
  phrases.Report("the entries with spaces, since text is looked up word by word");
  Require(!lexicon.empty(), "{}: the lexicon has no words", name);
  return lexicon;
}

std::string LexiconToText(const Lexicon& lexicon) {
  int numbers = 0;
  for (const auto& [word, pronunciations] : lexicon) {
    for (const auto& [phones, weights] : pronunciations) {
      numbers = std::max(numbers, weights.silence_after      ? kWithSilence
                                  : weights.probability != 1 ? 1
                                                             : 0);
    }
  }
  std::string text;
  for (const auto& [word, pronunciations] : lexicon) {
    for (const auto& [phones, weights] : pronunciations) {
      const std::array columns = {weights.probability, weights.silence_after.value_or(0.5F),
                                  weights.after_silence, weights.after_word};
      text += word == "#" ? "#(1)" : word;  // Or the line would be a comment.
      for (const float number : std::span(columns).first(numbers))
        text += fmt::format(" {:#.7g}", number);
      text += fmt::format(" {}\n", Join(phones, " "));
    }
  }
  return text;
}

}  // namespace jebena
