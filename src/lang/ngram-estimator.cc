#include "lang/ngram-estimator.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "lang/symbols.h"

namespace jebena {
namespace {

constexpr int kMaxOrder = 20;

// Of the words that follow a history.
struct HistoryCounts {
  double tokens = 0;
  double types = 0;
};

}  // namespace

NgramEstimator::NgramEstimator(int order) : order_(order) {
  Require(order >= 1 && order <= kMaxOrder, "--order goes from 1 to {}, found {}", kMaxOrder,
          order);
}

void NgramEstimator::AddWord(std::string_view word) {
  model_.Extend(NgramModel::kEmpty, model_.words().Add(word));
}

void NgramEstimator::OpenVocabulary() {
  AddWord(kUnknownWord);
  unknown_word_ = model_.words().Find(kUnknownWord);
}

void NgramEstimator::AddSentence(const std::vector<std::string>& words) {
  std::vector<int> ids = {NgramModel::kStartWord};
  for (const std::string& word : words) {
    if (IsSentenceMark(word)) continue;
    if (!IsWord(word)) throw Error("{} is reserved, and cannot be a word", Quote(word));
    ids.push_back(model_.words().Add(word));
  }
  ids.push_back(NgramModel::kEndWord);
  for (int first = 0; first < Size(ids); ++first) {
    int number = NgramModel::kEmpty;
    for (int last = first; last < std::min(first + order_, Size(ids)); ++last) {
      number = model_.Extend(number, ids[last]);
      counts_.resize(model_.size());
      if (last > 0) ++counts_[number];  // The start is given, not predicted.
    }
  }
}

// N-grams that nothing can precede, at the top order or at the start, keep their counts.
void NgramEstimator::UseContinuationCounts(const std::vector<int>& suffixes) {
  std::vector<int64_t> predecessors(counts_.size());
  for (const int suffix : suffixes) ++predecessors[suffix];
  for (int number = 1; number < model_.size(); ++number) {
    if (predecessors[number] > 0) counts_[number] = predecessors[number];
  }
}

// Adding one to each number keeps it strictly between 0 and 1 on the smallest text.
double NgramEstimator::Discount(int order) const {
  double once = 1;
  double twice = 1;
  for (const int number : model_.by_order()[order]) {
    if (counts_[number] == 1) ++once;
    if (counts_[number] == 2) ++twice;
  }
  return once / (once + 2 * twice);
}

NgramModel NgramEstimator::Estimate(Smoothing smoothing) && {
  counts_.resize(model_.size());
  const std::vector<int> suffixes = model_.Suffixes();
  const bool discounts = smoothing == Smoothing::kKneserNey;
  if (discounts) UseContinuationCounts(suffixes);
  std::vector<HistoryCounts> history_counts(model_.size());
  for (int number = 1; number < model_.size(); ++number) {
    history_counts[model_[number].history].tokens += static_cast<double>(counts_[number]);
    if (counts_[number] > 0) ++history_counts[model_[number].history].types;
  }

  std::vector<double> probabilities(model_.size());
  probabilities[NgramModel::kEmpty] = 1.0 / (Size(model_.by_order()[1]) - 1);  // All but the start.
  for (int order = 1; order <= model_.order(); ++order) {
    const double discount = discounts ? Discount(order) : 0;
    for (const int number : model_.by_order()[order]) {
      NgramModel::Ngram& ngram = model_[number];
      const auto [tokens, types] = history_counts[ngram.history];
      const double total = discounts ? tokens : tokens + types;
      const double backoff = (discounts ? discount * types : types) / total;
      const double own = std::max(static_cast<double>(counts_[number]) - discount, 0.0) / total;
      double lower_order = probabilities[suffixes[number]];
      if (order == 1 && unknown_word_) lower_order = ngram.word == *unknown_word_ ? 1 : 0;
      probabilities[number] = own + backoff * lower_order;
      ngram.probability = ngram.word == NgramModel::kStartWord
                              ? NgramModel::kLogOfZero
                              : static_cast<float>(std::log10(probabilities[number]));
      model_[ngram.history].backoff = static_cast<float>(std::log10(backoff));
    }
  }
  return std::move(model_);
}

}  // namespace jebena
