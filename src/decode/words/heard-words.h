// What a recognizer has heard, as words that can be written: with their times and confidences.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "decode/lattice.h"
#include "decode/word-times.h"
#include "fst/symbol-map.h"
#include "matrix/matrix.h"
#include "text/tokens.h"

namespace jebena {

struct HeardWord {
  std::string text;
  double start = 0;  // In frames, unless a function says otherwise.
  double end = 0;
  double confidence = 1;
};

// Words that were spelled in pieces are joined, and get the least of their confidences. There is
// one of those for each segment, or none.
std::vector<HeardWord> WrittenWords(std::span<const WordSegment> segments,
                                    const SymbolTable& symbols,
                                    std::span<const double> confidences = {});

// Reads lattices, whose costs are scaled as in the search.
class LatticeReader {
 public:
  // The model must outlive this.
  LatticeReader(const TransitionModel& model, std::string_view align_lexicon,
                std::string_view words);

  // Those of the best path. A confidence is the word's posterior at its place.
  [[nodiscard]] std::vector<HeardWord> BestWords(const Lattice& lattice) const;

 private:
  const TransitionModel& model_;
  WordTimer timer_;
  SymbolTable symbols_;
};

// By the best token in each row of a CTC model's outputs. A confidence is that of the word's least
// sure letter.
std::vector<HeardWord> GreedyWords(const Matrix& scores, const Tokens& tokens);

}  // namespace jebena
