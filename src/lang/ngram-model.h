// A back-off language model. An n-gram that it lacks has the back-off weight of its history times
// the probability of the n-gram without its first word.
#pragma once

#include <optional>
#include <vector>

#include "fst/numbering.h"
#include "fst/symbol-map.h"

namespace jebena {

// The n-grams form a tree, in which each is numbered after its history.
class NgramModel {
 public:
  static constexpr int kEmpty = 0;  // The history of the unigrams.
  static constexpr int kStartWord = 0;
  static constexpr int kEndWord = 1;

  // Weights are logs to base 10.
  struct Ngram {
    int history = kEmpty;
    int word = -1;
    int order = 0;
    std::optional<float> probability;  // None if it is only there as a history.
    float backoff = 0;
  };

  NgramModel();

  // The number of the n-gram, which is added if it is new.
  int Extend(int history, int word);
  [[nodiscard]] std::optional<int> Find(int history, int word) const;

  [[nodiscard]] int size() const { return Size(ngrams_); }
  Ngram& operator[](int number) { return ngrams_[number]; }
  const Ngram& operator[](int number) const { return ngrams_[number]; }

  // Element k has the numbers of the n-grams of k words.
  [[nodiscard]] const std::vector<std::vector<int>>& by_order() const { return by_order_; }
  [[nodiscard]] int order() const { return Size(by_order_) - 1; }

  // For each n-gram, the longest other one that it ends with.
  [[nodiscard]] std::vector<int> Suffixes() const;
  [[nodiscard]] std::vector<bool> AreHistories() const;

  SymbolTable& words() { return words_; }
  [[nodiscard]] const SymbolTable& words() const { return words_; }

 private:
  SymbolTable words_;
  std::vector<Ngram> ngrams_;
  std::vector<std::vector<int>> by_order_;
  PairNumbering numbers_;  // Of history and word.
};

}  // namespace jebena
