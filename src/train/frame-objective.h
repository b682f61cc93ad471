// The objectives that compare each row y of an output with a row p of targets:
//
//   linear      p . y               weight: the sum of p. After a log-softmax, cross-entropy.
//   quadratic   -|p - y|^2 / 2      weight: 1
//   softmax     p . log-softmax(y - margin where p > 0)     weight: the sum of p
//
// A row's own weight multiplies both.
#pragma once

#include <vector>

#include "matrix/general-matrix.h"
#include "nnet/network/node.h"
#include "train/objective.h"

namespace jebena {

class FrameObjective final : public Objective {
 public:
  // Without `weights`, all are 1.
  FrameObjective(int output, const Node& node, GeneralMatrix targets, Vector weights);

  [[nodiscard]] std::string_view Name() const override;
  [[nodiscard]] bool HasWeight(const Computer& computer) const override;
  Future<Evaluation> Evaluate(const Computer& computer, uint64_t seed) const override;

  // Per class: of the weight of the rows whose largest target is that class, how much is on rows
  // whose largest output is too.
  void AddAccuracy(const Computer& computer, std::vector<Score>& per_class) const;

 private:
  // Leaves each row's objective in `per_row`, and its derivative in the output's; both unweighted.
  void EvaluateRows(Scratch& scratch, const OutputRows& output, const CuSubMatrix& per_row) const;
  // What the mask gives a row of the request; 0 if it is masked.
  [[nodiscard]] float MaskedWeight(const OutputRows& output, int row) const;
  [[nodiscard]] double TotalWeight(const OutputRows& output) const;

  int output_;
  ObjectiveKind kind_;
  float margin_;
  GeneralMatrix targets_;  // Dense or sparse.
  Vector weights_;
};

}  // namespace jebena
