// Composes the lexicon with a transcript, which gives the graph of its pronunciations.
#pragma once

#include <set>
#include <unordered_set>
#include <vector>

#include "fst/algorithms/algorithms.h"

namespace jebena {

class TranscriptCompiler {
 public:
  // The `disambig_symbols` among the lexicon's phones become epsilons.
  TranscriptCompiler(Wfst lexicon, const std::set<int>& disambig_symbols);

  // From phones to words, with each sequence of phones once. Throws an ItemError if there is none.
  [[nodiscard]] Wfst Compile(const std::vector<int>& words) const;

 private:
  std::unordered_set<int> known_words_;
  ArcSortedWfst<Side::kOutput> lexicon_;
};

}  // namespace jebena
