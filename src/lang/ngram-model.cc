#include "lang/ngram-model.h"

#include "lang/symbols.h"

namespace jebena {

NgramModel::NgramModel() : ngrams_(1), by_order_({{kEmpty}}) {
  numbers_.Number({ngrams_[kEmpty].history, ngrams_[kEmpty].word});
  words_.Add(kSentenceStart);
  words_.Add(kSentenceEnd);
}

int NgramModel::Extend(int history, int word) {
  const int number = numbers_.Number({history, word});
  if (number == size()) {
    const int length = ngrams_[history].order + 1;
    ngrams_.push_back({history, word, length});
    if (length > order()) by_order_.emplace_back();
    by_order_[length].push_back(number);
  }
  return number;
}

std::optional<int> NgramModel::Find(int history, int word) const {
  return numbers_.Find({history, word});
}

std::vector<int> NgramModel::Suffixes() const {
  std::vector<int> suffixes(size(), kEmpty);
  for (const std::vector<int>& numbers : by_order_) {
    for (const int number : numbers) {
      std::optional<int> suffix;
      for (int history = ngrams_[number].history; history != kEmpty && !suffix;) {
        history = suffixes[history];
        suffix = Find(history, ngrams_[number].word);
      }
      suffixes[number] = suffix.value_or(kEmpty);
    }
  }
  return suffixes;
}

std::vector<bool> NgramModel::AreHistories() const {
  std::vector<bool> flags(size());
  for (const Ngram& ngram : ngrams_) flags[ngram.history] = true;
  return flags;
}

float NgramScorer::LogProbability(int history, int word) const {
  for (float backoff = 0;; history = suffixes_[history]) {
    const std::optional<int> found = model_.Find(history, word);
    if (const auto probability = found ? model_[*found].probability : std::nullopt) {
      return backoff + *probability;
    }
    if (history == NgramModel::kEmpty) return -kInfiniteCost;
    backoff += model_[history].backoff;
  }
}

int NgramScorer::After(int history, int word) const {
  for (;; history = suffixes_[history]) {
    if (const std::optional<int> found = model_.Find(history, word)) return *found;
    if (history == NgramModel::kEmpty) return history;
  }
}

}  // namespace jebena
