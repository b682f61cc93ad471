// The transducer L, from phones to words. Silence may come at the start, and after each word.
#pragma once

#include <vector>

#include "wfst/pronunciations.h"
#include "wfst/symbol-table.h"
#include "wfst/wfst.h"

namespace jebena {

// Every entry has at least one phone. The one without a word is that silence.
Wfst LexiconGraph(const std::vector<Pronunciation>& entries, float silence_probability);

// The form for decoding graphs: it tells homophones apart, and turns #0 into `backoff_word`. #0
// must be the last of `phones`, to which this adds #1, #2 and so on.
Wfst DisambiguatedLexiconGraph(const std::vector<Pronunciation>& entries, float silence_probability,
                               int backoff_word, SymbolTable& phones);

}  // namespace jebena
