#include "lang/ngram-mixing.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace jebena {
namespace {

constexpr int kNoWord = -2;

double Probability(const NgramScorer& scorer, int history, int word) {
  return std::pow(10.0, scorer.LogProbability(history, word));
}

float ToLog(double probability) {
  return std::max(static_cast<float>(std::log10(probability)), NgramModel::kLogOfZero);
}

// They get no probability yet, and so change none. Returns each word's number in `added`.
std::vector<int> AddNgrams(NgramModel& model, const NgramModel& added) {
  std::vector<int> numbers = {NgramModel::kEmpty};
  std::vector<int> added_words;
  for (int number = 1; number < added.size(); ++number) {
    const NgramModel::Ngram& ngram = added[number];
    const int word = model.words().Add(added.words().SymbolOf(ngram.word));
    numbers.push_back(model.Extend(numbers[ngram.history], word));
    added_words.resize(model.words().next_number(), kNoWord);
    added_words[word] = ngram.word;
  }
  return added_words;
}

// Shorter histories come first, since each needs those that it backs off to.
void SetBackoffWeights(NgramModel& model, const NgramScorer& scorer) {
  constexpr double kLeast = 1e-6;  // What rounding may leave where the n-grams have it all.
  std::vector<std::pair<double, double>> left(model.size(), {1, 1});
  for (int order = 1; order <= model.order(); ++order) {
    for (const int number : model.by_order()[order]) {
      const NgramModel::Ngram& ngram = model[number];
      left[ngram.history].first -= Probability(scorer, ngram.history, ngram.word);
      left[ngram.history].second -= Probability(scorer, scorer.SuffixOf(ngram.history), ngram.word);
      model[number].backoff = 0;
    }
    for (const int history : model.by_order()[order - 1]) {
      const auto [own, shorter] = left[history];
      if (order > 1)
        model[history].backoff = ToLog(std::max(own, kLeast) / std::max(shorter, kLeast));
    }
  }
}

}  // namespace

void RequireMixtureWeight(std::string_view option, double weight) {
  Require(weight > 0 && weight < 1, "{} must be above 0 and below 1, found {}", option, weight);
}

NgramModel MixNgrams(NgramModel base, const NgramModel& added, double weight) {
  const std::vector<int> added_words = AddNgrams(base, added);
  const NgramScorer base_scorer(base);
  const NgramScorer added_scorer(added);
  std::vector<int> added_histories = {NgramModel::kEmpty};
  std::vector<float> mixed = {0};
  for (int number = 1; number < base.size(); ++number) {
    const NgramModel::Ngram& ngram = base[number];
    const int history = added_histories[ngram.history];
    const int word = added_words[ngram.word];
    added_histories.push_back(added_scorer.After(history, word));
    mixed.push_back(ToLog((1 - weight) * Probability(base_scorer, ngram.history, ngram.word) +
                          weight * Probability(added_scorer, history, word)));
  }
  for (int number = 1; number < base.size(); ++number) base[number].probability = mixed[number];
  SetBackoffWeights(base, base_scorer);
  return base;
}

}  // namespace jebena
