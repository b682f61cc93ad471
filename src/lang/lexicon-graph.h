// The transducer L, from phones to words. Silence may come at the start, and after each word.
#pragma once

#include <vector>

#include "fst/pronunciations.h"
#include "fst/symbol-map.h"
#include "fst/wfst.h"
#include "lang/lexicon.h"

namespace jebena {

struct LexiconEntry : Pronunciation {
  PronunciationWeights weights;
};

// Every entry has at least one phone. The one without a word is that silence. No silence comes
// between the pieces of a spelled word.
Wfst LexiconGraph(const std::vector<LexiconEntry>& entries, const SymbolTable& words,
                  float silence_probability);

// The form for decoding graphs: it tells homophones apart, and lets #0 and #spelling through. #0
// must be the last of `phones`, to which this adds #1, #2 and so on.
Wfst DisambiguatedLexiconGraph(const std::vector<LexiconEntry>& entries, const SymbolTable& words,
                               float silence_probability, SymbolTable& phones);

}  // namespace jebena
