// What a Vosk model's graphs were made from. Its folder seldom has that, so it is recovered.
#pragma once

#include <vector>

#include "exchange/vosk/graphs.h"
#include "fst/pronunciations.h"

namespace jebena {

struct VoskLanguage {
  // It needs word_boundary.int.
  explicit VoskLanguage(VoskFolder source);

  // The file's, or else one that the graph shows.
  [[nodiscard]] Tree ReadTree() const;

  // Without the positions in words. Where phones.txt is missing or wrong they are p1, p2 and so on.
  [[nodiscard]] SymbolTable PlainPhoneNames() const;
  [[nodiscard]] std::vector<Pronunciation> PlainLexicon() const;
  [[nodiscard]] std::set<int> PlainSilencePhones() const;

  VoskFolder folder;
  TransitionModel model;
  VoskGraphs graphs;  // With the numbers of the words.
  WordBoundaries boundaries;
  std::vector<Pronunciation> lexicon;
};

}  // namespace jebena
