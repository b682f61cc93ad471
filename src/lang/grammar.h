// The grammar G: the word sequences that may be recognised, with their costs. Words that `words`
// lacks are left out, with one warning.
#pragma once

#include <optional>
#include <string>

#include "fst/flat-wfst.h"
#include "lang/ngram-model.h"

namespace jebena {

// A state for each history. Its back-off arc has the input #0. The word <unk> gets the
// `unknown_label`, if there is one.
Wfst GrammarFromArpa(const std::string& path, const SymbolTable& words,
                     std::optional<int> unknown_label = std::nullopt);

// The same without the warning, and with any input on the back-off arcs.
Wfst GrammarFromNgrams(const NgramModel& model, const SymbolTable& words, int backoff_label);

// The way back. Nothing unless the grammar backs off as a model of n-grams does.
std::optional<NgramModel> NgramsOfGrammar(const FlatWfst& grammar, const SymbolTable& words);

// Any sequence of the file's words. Each of them, and the end, is equally likely.
Wfst GrammarFromWordList(const std::string& name, const SymbolTable& words);

}  // namespace jebena
