// The posterior of each pdf at each frame of an utterance, given all of it, in the denominator.
#pragma once

#include "chain/objective/denominator.h"

namespace jebena {

class DenominatorPosteriors {
 public:
  DenominatorPosteriors(Backend& backend, const Wfst& graph, int pdfs, float leak);

  // Makes each later result P M', where M has a column for each pdf.
  void MapBy(const Matrix& transform);

  // From a network's outputs. Throws an ItemError if floats run out of range.
  Matrix Of(const Matrix& outputs);

 private:
  Backend& backend_;
  Denominator denominator_;
  float leak_;
  GrowingBuffer rows_;
  CuMatrix outputs_;
  CuMatrix totals_;
  CuMatrix posteriors_;
  CuMatrix transform_;
  CuMatrix mapped_;
};

}  // namespace jebena
