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
  static constexpr float kLogOfZero = -99;  // As ARPA files write it.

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

// The probabilities that a model gives, with backing off. The model must not grow meanwhile.
class NgramScorer {
 public:
  explicit NgramScorer(const NgramModel& model) : model_(model), suffixes_(model.Suffixes()) {}

  [[nodiscard]] int SuffixOf(int ngram) const { return suffixes_[ngram]; }
  // To base 10. It is minus infinity for a word that the model lacks.
  [[nodiscard]] float LogProbability(int history, int word) const;
  // The longest n-gram that the history and the word end with.
  [[nodiscard]] int After(int history, int word) const;

 private:
  const NgramModel& model_;
  std::vector<int> suffixes_;
};

}  // namespace jebena
