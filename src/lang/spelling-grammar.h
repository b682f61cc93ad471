// An open vocabulary: a model of letters behind the model of words (Shaik et al., Interspeech
// 2011).
#pragma once

#include <string>

#include "fst/symbol-map.h"
#include "fst/wfst.h"

namespace jebena {

// The grammar of `words_arpa`, in which <unk> is any word of two letters or more, with the
// probability that `letters_arpa` gives it. The sentences of that model are words.
//
// There is one copy of the letters' model, so the history of words is lost in it: what follows is
// predicted as after the unigram <unk>.
Wfst GrammarWithSpelling(const std::string& words_arpa, const std::string& letters_arpa,
                         const SymbolTable& words);

}  // namespace jebena
