// The graphs of a Vosk model, checked against its other files.
#pragma once

#include <optional>

#include "exchange/vosk/folder.h"
#include "fst/flat-wfst.h"
#include "fst/symbol-map.h"
#include "hmm/transition-model.h"
#include "hmm/word-boundaries.h"
#include "lang/lookahead-graphs.h"

namespace jebena {

struct VoskGraphs {
  static VoskGraphs Read(const VoskFolder& folder, const TransitionModel& model);

  // HCL and G may meet in other numbers than those of `words`. After this they do not.
  void UseNumbersOfWords();

  // Those that it can put out.
  [[nodiscard]] SymbolTable Vocabulary() const;

  // HCLG, or HCL without its disambiguation symbols and back-off loops.
  FlatWfst graph;
  VoskFile graph_file = VoskFile::kHclg;
  std::optional<FlatWfst> grammar;  // With HCL. Its back-off arcs are epsilons.
  SymbolTable words;
  bool graph_has_words = false;  // Or they are from words.txt.
  std::optional<WordBoundaries> boundaries;

 private:
  void ReadWhole(const VoskFolder& folder);
  void ReadPair(const VoskFolder& folder, const TransitionModel& model);
  void TakeWords(const VoskFolder& folder, VoskFile file, std::optional<SymbolTable> own,
                 const FlatWfst& labelled);

  std::vector<int> word_of_label_;  // For HCL's outputs.
};

// Writes HCLr.fst, Gr.fst and disambig_tid.int. The graphs have been through Relabelled().
void WriteLookaheadGraphs(const VoskFolder& folder, const LookaheadGraphs& graphs,
                          const TransitionModel& model);

}  // namespace jebena
