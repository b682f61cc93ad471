// The host's half of online natural gradient: a running estimate of the covariance of some rows, as
// a low-rank part and a multiple of the identity,
//
//   F = V' diag(d) V + rho I,     V having orthonormal rows.
//
// Up to a scale, the inverse of F smoothed by alpha is P = I - V' diag(e) V. The device keeps V,
// and for an update sums J = H'X over rows X, where H = X V'.
#pragma once

#include <cstdint>
#include <optional>

#include "matrix/matrix.h"
#include "nnet/components/preconditioning.h"

namespace jebena {

class FisherEstimate {
 public:
  // Needs dim >= 2. A rank of dim or more drops to dim - 1.
  FisherEstimate(int dim, const Preconditioning& options);

  [[nodiscard]] int dim() const { return dim_; }
  [[nodiscard]] int rank() const { return static_cast<int>(damping_.size()); }
  [[nodiscard]] Matrix FirstDirections() const;
  // e.
  [[nodiscard]] const DoubleVector& damping() const { return damping_; }

  struct Sample {
    int64_t rows = 0;
    double squares = 0;  // |X|^2.
  };

  // The next V is matrix * (J + diag(keep) V).
  struct Rotation {
    Vector keep;
    Matrix matrix;
  };

  // One step of subspace iteration, from `products` = J [V; J]'. Nothing, with nothing changed, if
  // floats hold too few of their digits for that, as in the first rounds.
  std::optional<Rotation> Update(const Sample& sample, const Matrix& products);
  // The same in double, from the matrices themselves. Returns the next V.
  Matrix UpdateExactly(const Sample& sample, const Matrix& directions, const Matrix& sums);

  // All the rest follows from these.
  struct State {
    DoubleVector excess;  // d.
    double floor = 0;     // rho.
  };
  [[nodiscard]] const State& state() const { return state_; }
  void SetState(State state);

 private:
  // The step is on T = eta X'X / N + (1 - eta) F, and V T = gain (J + diag(keep) V).
  struct Blend {
    double eta;
    double gain;
    DoubleVector keep;
    double least_variance;
  };

  [[nodiscard]] Blend BlendFor(const Sample& sample) const;
  void SetVariances(const Sample& sample, const Blend& blend, DoubleVector variances);

  int dim_;
  Preconditioning options_;
  State state_;
  DoubleVector damping_;
};

}  // namespace jebena
