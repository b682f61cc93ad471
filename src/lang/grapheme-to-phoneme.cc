#include "lang/grapheme-to-phoneme.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/random.h"
#include "lang/ngram-estimator.h"
#include "matrix/matrix.h"
#include "text/tokenizer.h"
#include "text/unicode.h"

namespace jebena {
namespace {

constexpr size_t kMaxExamples = 100'000;
constexpr int kMaxLetters = 40;
constexpr int kOrder = 6;
constexpr int kIterations = 6;
constexpr size_t kBeam = 32;

std::u32string LettersOf(std::string_view word) {
  return IsUtf8(word) ? Nfd(FromUtf8(Fold(word))) : std::u32string();
}

// The ways to divide each word's phones among its letters.
class Alignments {
 public:
  void Add(const std::u32string& letters, std::span<const int> phones) {
    Word& word = words_.emplace_back(Word{Size(letters), Size(phones)});
    // An alphabet needs two phones for a letter, as for x. A script of syllables needs more.
    word.most = word.phones > 2 * word.letters ? CeilDivide(word.phones, word.letters) + 1 : 2;
    word.ForEachStep([&](int letter, int first, int count) {
      int graphone = graphones_.Number({kNone, static_cast<int>(letters[letter])});
      for (const int phone : phones.subspan(first, count))
        graphone = graphones_.Number({graphone, phone});
      word.graphones.push_back(graphone);
    });
  }

  // At first a letter most likely has one phone.
  void Learn() {
    probabilities_.resize(graphones_.size());
    for (int g = 0; g < graphones_.size(); ++g) probabilities_[g] = Parts(g).size() == 2 ? 1 : 0.1;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      DoubleVector counts(probabilities_.size());
      for (const Word& word : words_) Count(word, counts);
      const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
      for (size_t g = 0; g < counts.size(); ++g) probabilities_[g] = (counts[g] + 1e-3) / total;
    }
  }

  [[nodiscard]] int size() const { return Size(words_); }

  // The graphones of a word's likeliest division.
  [[nodiscard]] std::vector<int> Best(int number) const {
    const Word& word = words_[number];
    DoubleMatrix best(word.letters + 1, word.phones + 1);
    BasicMatrix<std::pair<int, int>> choices(best.rows(), best.cols());
    best(0, 0) = 1;
    auto graphone = word.graphones.begin();
    word.ForEachStep([&](int letter, int first, int count) {
      const double probability = best(letter, first) * probabilities_[*graphone];
      if (probability >= best(letter + 1, first + count)) {
        best(letter + 1, first + count) = probability;
        choices(letter + 1, first + count) = {*graphone, first};
      }
      ++graphone;
    });
    std::vector<int> graphones(word.letters);
    for (int letter = word.letters, phone = word.phones; letter > 0; --letter) {
      std::tie(graphones[letter - 1], phone) = choices(letter, phone);
    }
    return graphones;
  }

  // The letter, and then its phones.
  [[nodiscard]] std::vector<int> Parts(int graphone) const {
    std::vector<int> parts;
    for (; graphone != kNone; graphone = graphones_.KeyOf(graphone).first) {
      parts.insert(parts.begin(), graphones_.KeyOf(graphone).second);
    }
    return parts;
  }

 private:
  static constexpr int kNone = -1;

  struct Word {
    // Those on some way from the start to the end, in order.
    template <class Visit>
    void ForEachStep(const Visit& visit) const {
      const auto least = [&](int letter) {
        return std::max(0, phones - most * (letters - letter));
      };
      for (int letter = 0; letter < letters; ++letter) {
        for (int first = least(letter); first <= std::min(phones, most * letter); ++first) {
          for (int end = std::max(first, least(letter + 1)); end <= std::min(phones, first + most);
               ++end) {
            visit(letter, first, end - first);
          }
        }
      }
    }

    int letters;
    int phones;
    int most = 0;                // Phones of one letter.
    std::vector<int> graphones;  // Of each step.
  };

  // Forward-backward.
  void Count(const Word& word, DoubleVector& counts) const {
    DoubleMatrix forward(word.letters + 1, word.phones + 1);
    DoubleMatrix backward = forward;
    forward.values().front() = backward.values().back() = 1;
    std::vector<std::array<int, 3>> steps;
    word.ForEachStep([&](int letter, int first, int count) {
      forward(letter + 1, first + count) +=
          forward(letter, first) * probabilities_[word.graphones[steps.size()]];
      steps.push_back({letter, first, count});
    });
    const double total = forward.values().back();
    for (int step = Size(steps) - 1; step >= 0 && total > 0; --step) {
      const auto [letter, first, count] = steps[step];
      const double onward =
          probabilities_[word.graphones[step]] * backward(letter + 1, first + count);
      backward(letter, first) += onward;
      counts[word.graphones[step]] += forward(letter, first) * onward / total;
    }
  }

  std::vector<Word> words_;
  PairNumbering graphones_;  // A shorter one and a phone, or kNone and a letter.
  DoubleVector probabilities_;
};

struct Hypothesis {
  float log_probability = 0;
  int history = 0;
  std::vector<int> phones;
};

// Of those with one history the best stays, but one with phones is never lost to one without.
void Prune(std::vector<Hypothesis>& hypotheses) {
  const auto state = [](const Hypothesis& each) {
    return std::pair(each.history, each.phones.empty());
  };
  std::ranges::stable_sort(hypotheses, std::greater(), &Hypothesis::log_probability);
  std::vector<Hypothesis> kept;
  for (Hypothesis& each : hypotheses) {
    if (kept.size() < kBeam && std::ranges::count(kept, state(each), state) == 0) {
      kept.push_back(std::move(each));
    }
  }
  hypotheses = std::move(kept);
}

}  // namespace

GraphemeToPhoneme::GraphemeToPhoneme(std::vector<Example> lexicon)
    : model_(Train(std::move(lexicon))), scorer_(model_) {}

NgramModel GraphemeToPhoneme::Train(std::vector<Example> lexicon) {
  Random(0).Shuffle(lexicon);
  lexicon.resize(std::min(lexicon.size(), kMaxExamples));
  Alignments alignments;
  for (const auto& [word, phones] : lexicon) {
    const std::u32string letters = LettersOf(word);
    if (!letters.empty() && Size(letters) <= kMaxLetters && Size(phones) <= 2 * kMaxLetters) {
      alignments.Add(letters, phones);
    }
  }
  if (alignments.size() == 0) return {};
  alignments.Learn();
  NgramEstimator estimator(kOrder);
  for (int word = 0; word < alignments.size(); ++word) {
    std::vector<std::string> tokens;
    for (const int graphone : alignments.Best(word)) tokens.push_back(std::to_string(graphone));
    estimator.AddSentence(tokens);
  }
  NgramModel model = std::move(estimator).Estimate(Smoothing::kKneserNey);
  for (const auto& [token, name] : model.words().symbols()) {
    if (token <= NgramModel::kEndWord) continue;
    const std::vector<int> parts = alignments.Parts(std::stoi(name));
    graphones_[parts.front()].push_back({token, {parts.begin() + 1, parts.end()}});
  }
  return model;
}

std::optional<std::vector<int>> GraphemeToPhoneme::Guess(std::string_view word) const {
  std::vector<Hypothesis> hypotheses = {
      {0, scorer_.After(NgramModel::kEmpty, NgramModel::kStartWord)}};
  for (const char32_t letter : LettersOf(word)) {
    const auto known = graphones_.find(letter);
    if (known == graphones_.end() && IsAlphanumeric(letter)) return std::nullopt;
    if (known == graphones_.end()) continue;
    std::vector<Hypothesis> longer;
    for (const auto& [log_probability, history, phones] : hypotheses) {
      for (const Graphone& graphone : known->second) {
        longer.push_back({log_probability + scorer_.LogProbability(history, graphone.token),
                          scorer_.After(history, graphone.token), phones});
        std::ranges::copy(graphone.phones, std::back_inserter(longer.back().phones));
      }
    }
    Prune(longer);
    hypotheses = std::move(longer);
  }
  std::erase_if(hypotheses, [](const Hypothesis& each) { return each.phones.empty(); });
  if (hypotheses.empty()) return std::nullopt;
  return std::ranges::max_element(hypotheses, {},
                                  [&](const Hypothesis& each) {
                                    return each.log_probability +
                                           scorer_.LogProbability(each.history,
                                                                  NgramModel::kEndWord);
                                  })
      ->phones;
}

}  // namespace jebena
