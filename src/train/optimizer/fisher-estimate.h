// The host's half of online natural gradient: a running estimate of the covariance of some rows, as
// a low-rank part and a multiple of the identity,
//
//   F = V' diag(d) V + rho I,     V having orthonormal rows.
//
// Up to a scale, the inverse of F smoothed by alpha is P = I - V' diag(e) V.
#pragma once

#include <cstdint>

#include "matrix/matrix.h"
#include "matrix/packed-matrix.h"
#include "nnet/components/preconditioning.h"

namespace jebena {

class FisherEstimate {
 public:
  // Needs dim >= 2. A rank of dim or more drops to dim - 1.
  FisherEstimate(int dim, const Preconditioning& options);

  // V. It is held in float, so that the host and the device mean the same matrix.
  [[nodiscard]] const Matrix& directions() const { return directions_; }
  // e.
  [[nodiscard]] const DoubleVector& damping() const { return damping_; }

  // The lower triangular M with |X P|^2 = |X|^2 - |H|^2 + tr(M H'H), where H = X V'.
  [[nodiscard]] const PackedMatrix& norm_weights() const { return norm_weights_; }

  // What the device sums over rows X.
  struct Sums {
    int64_t rows = 0;
    double x_squares = 0;  // |X|^2.
    Matrix h_x;            // H'X.
  };

  void Update(const Sums& sums);

  // All the rest follows from these.
  struct State {
    Matrix directions;
    DoubleVector excess;
    double floor = 0;
  };
  [[nodiscard]] State state() const { return {directions_, excess_, floor_}; }
  // Throws if it has another shape.
  void Restore(const State& state);

 private:
  // Returns V V', which rounding keeps from being quite I.
  DoubleMatrix SetDirections(const DoubleMatrix& directions);
  void SetState(const DoubleMatrix& overlaps, DoubleVector excess, double floor);

  Preconditioning options_;
  Matrix directions_;
  DoubleVector excess_;  // d.
  double floor_ = 0;     // rho.
  DoubleVector damping_;
  PackedMatrix norm_weights_;
};

}  // namespace jebena
