// From a table of features to a lattice for each utterance.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "decode/best-path.h"
#include "decode/determinize.h"
#include "decode/search/decoder.h"
#include "decode/search/scorer.h"

namespace jebena {

struct RecognizerOptions {
  void Bind(Options& options);

  SearchOptions search;
  bool determinize = true;
  bool by_words = true;
  bool by_phones = true;
  DeterminizeOptions determinization;
  int threads = 1;  // Utterances to search at once; 0 means one for each core.
};

struct Recognition {
  Path best;
  Determinized determinized;
  bool is_partial = false;
};

using RecognitionSink = std::function<void(const std::string& key, Recognition)>;

// `graphs` is one file, or a table with a graph for each utterance. `consume` is called by this
// thread, in the order of the utterances. Those without a path are skipped.
void Recognize(Scorer& scorer, std::string_view graphs, std::string_view features,
               const RecognizerOptions& options, const RecognitionSink& consume);

}  // namespace jebena
