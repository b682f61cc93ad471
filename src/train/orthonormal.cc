#include "train/orthonormal.h"

#include <optional>

namespace jebena {
namespace {

struct Pull {
  double square;         // Of the scale to reach.
  double speed = 0.125;  // The fastest that converges, and then it does so quadratically.
};

// The scale that makes the step orthogonal to W. A matrix that is far from the goal moves slower.
std::optional<Pull> FloatingPull(const Matrix& gram) {
  constexpr double kLeastTrace = 1e-15;
  double trace = 0;
  double trace_of_square = 0;
  for (int i = 0; i < gram.rows(); ++i) trace += gram(i, i);
  for (const double value : gram.values()) trace_of_square += value * value;
  if (trace < kLeastTrace) return std::nullopt;
  Pull pull{trace_of_square / trace};
  const double spread = gram.rows() * pull.square / trace;  // 1 if all singular values are equal.
  pull.speed /= spread > 1.1 ? 4 : spread > 1.02 ? 2 : 1;
  return pull;
}

}  // namespace

// With P = W W' and q the squared scale: W -= (4 speed / q) (P - q I) W.
void OrthonormalConstraint::Apply(const CuSubMatrix& weights, float scale) {
  const bool is_wide = weights.rows() <= weights.cols();
  const int size = is_wide ? weights.rows() : weights.cols();
  const CuSubMatrix gram = gram_.Resize(size, size);
  backend_.Run(op::Product{gram, weights, weights, is_wide ? Transpose::kRight : Transpose::kLeft});
  const std::optional<Pull> pull =
      scale > 0 ? Pull{double{scale} * scale} : FloatingPull(Download(backend_, gram));
  if (!pull) return;

  const CuSubMatrix change = change_.Resize(weights.rows(), weights.cols());
  backend_.Run(is_wide ? op::Product{change, gram, weights} : op::Product{change, weights, gram});
  backend_.Run(op::Add{change, weights, static_cast<float>(-pull->square)});
  backend_.Run(op::Add{weights, change, static_cast<float>(-4 * pull->speed / pull->square)});
}

}  // namespace jebena
