#pragma once

#include "cudamatrix/cu-matrix.h"

namespace jebena {

// Pulls weight matrices toward semi-orthogonality, which keeps the factors of a TDNN-F layer apart.
class OrthonormalConstraint {
 public:
  explicit OrthonormalConstraint(Backend& backend)
      : backend_(backend), gram_(backend), change_(backend), pull_(backend) {}

  // One step toward W W' = scale^2 I, or W'W if that is smaller. A negative scale floats.
  void Apply(const CuSubMatrix& weights, float scale);

 private:
  Backend& backend_;
  CuMatrix gram_;
  CuMatrix change_;
  CuMatrix pull_;  // As op::SemiOrthogonalScale gives it.
};

}  // namespace jebena
