// Word-aligns a lattice: each arc then has one word with exactly its own frames, or one silence.
#pragma once

#include <unordered_map>

#include "base/options.h"
#include "decode/lattice.h"
#include "decode/phone-segments.h"
#include "fst/pronunciations.h"
#include "hmm/word-boundaries.h"

namespace jebena {

struct WordLatticeOptions {
  void Bind(Options& options);

  bool reorder = true;
  int partial_word_label = kEpsilon;
  float max_expansion = 0;
  int silence_label = kEpsilon;  // Not with a lexicon, which has its own.
};

struct WordLattice {
  Lattice lattice;
  bool has_fault = false;  // Some path's phones do not make its words, as in a partial decoding.
};

// By the positions of the phones.
WordLattice AlignWords(const Lattice& lattice, const TransitionModel& model,
                       const WordBoundaries& boundaries, const WordLatticeOptions& options);

// By the pronunciations of the words.
class LexiconAligner {
 public:
  // Throws if two entries differ only in what they write.
  explicit LexiconAligner(const std::vector<Pronunciation>& lexicon);

  // It has every reading of a path. Paths without one are dropped, and if all are, that is a fault.
  [[nodiscard]] WordLattice Align(const Lattice& lattice, const TransitionModel& model,
                                  const WordLatticeOptions& options) const;

 private:
  std::unordered_map<int, std::vector<Pronunciation>> lexicon_;
};

}  // namespace jebena
