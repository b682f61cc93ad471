// Estimates an interpolated n-gram model. After a history that is followed C times by T different
// words, a word with the count c has the probability
//
//   Witten-Bell:  (c + T p) / (C + T)
//   Kneser-Ney:   (max(c - D, 0) + D T p) / C
//
// where p is its probability after the next shorter history, or at last one over the vocabulary. In
// Kneser-Ney, c below the top order counts the different words before the n-gram, and each order
// has D = n1 / (n1 + 2 n2), from its numbers of n-grams with c = 1 and c = 2.
//
// With an open vocabulary that last p is 1 for <unk> and 0 for the rest. So <unk> gets the back-off
// mass of the unigrams, which estimates how often a word is new.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/ngram-model.h"

namespace jebena {

enum class Smoothing { kWittenBell, kKneserNey };

class NgramEstimator {
 public:
  explicit NgramEstimator(int order);

  // It gets a probability even if no sentence has it.
  void AddWord(std::string_view word);
  void OpenVocabulary();
  void AddSentence(const std::vector<std::string>& words);

  [[nodiscard]] bool empty() const { return counts_.empty(); }

  // Needs at least one sentence.
  NgramModel Estimate(Smoothing smoothing) &&;

 private:
  void UseContinuationCounts(const std::vector<int>& suffixes);
  [[nodiscard]] double Discount(int order) const;

  int order_;
  std::optional<int> unknown_word_;
  NgramModel model_;
  std::vector<int64_t> counts_;  // By n-gram.
};

}  // namespace jebena
