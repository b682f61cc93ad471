// What a decoding graph still shows of the lexicon and the tree that it was made from. The graph
// may be HCLG or HCL. Its inputs are the model's transition ids, and its outputs words.
#pragma once

#include <vector>

#include "fst/flat-wfst.h"
#include "fst/pronunciations.h"
#include "hmm/transition-model.h"
#include "hmm/word-boundaries.h"

namespace jebena {

// Throws unless the phones near the graph's start make words, as they would not for another model.
void RequireWholeWords(const FlatWfst& graph, const TransitionModel& model,
                       const WordBoundaries& boundaries);

// Optional silence comes first, if there is any, and the words in order. Probabilities are lost.
// A word with a loop in it is left out, with a warning.
std::vector<Pronunciation> RecoverLexicon(const FlatWfst& graph, const TransitionModel& model,
                                          const WordBoundaries& boundaries);

// Of left biphones, or else of triphones. A context that the graph lacks gets the commonest pdfs of
// the most similar ones. Each phone must have one state.
Tree RecoverTree(const FlatWfst& graph, const TransitionModel& model,
                 const WordBoundaries& boundaries);

}  // namespace jebena
