// The posterior of each pdf at each frame of an utterance, given all of it, in the denominator.
#pragma once

#include "chain/objective/denominator.h"

namespace jebena {

class DenominatorPosteriors {
 public:
  DenominatorPosteriors(Backend& backend, const Wfst& graph, int pdfs, float leak)
      : backend_(backend), denominator_(backend, graph, pdfs), leak_(leak) {}

  // Makes each later result P M', where M has a column for each pdf.
  void MapBy(const Matrix& transform);

  // From a network's outputs. Throws an ItemError if floats run out of range.
  Matrix Of(const Matrix& outputs);

 private:
  Backend& backend_;
  Denominator denominator_;
  float leak_;
  CuMatrix totals_{backend_, Access::kWriteOnly};
  CuMatrix transform_{backend_};
};

}  // namespace jebena
