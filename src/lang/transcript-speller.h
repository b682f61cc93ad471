// From a transcript to the graph of all the ways in which the lexicon says it.
#pragma once

#include <set>
#include <unordered_set>
#include <vector>

#include "fst/algorithms/algorithms.h"

namespace jebena {

class TranscriptSpeller {
 public:
  // The `disambiguators` among the lexicon's phones become epsilons.
  TranscriptSpeller(Wfst lexicon, const std::set<int>& disambiguators);

  // From phones to words, with each sequence of phones once. Throws an ItemError if there is none.
  [[nodiscard]] Wfst Spell(const std::vector<int>& words) const;

 private:
  std::unordered_set<int> known_words_;
  SortedWfst<Side::kOutput> lexicon_;
};

}  // namespace jebena
