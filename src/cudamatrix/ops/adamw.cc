#include "cudamatrix/backend.h"

namespace jebena::op {

void AdamwStep::Decompose(Backend& backend) const {
  using enum Functor;
  backend.Run(Map{kMovingMean, means, {means, gradient, factor, beta1}});
  backend.Run(Map{kMovingSquare, squares, {squares, gradient, factor, beta2}});
  backend.Run(Map{kAdamwStep, out, {out, means, squares, rates, correction, epsilon, decay}});
  backend.Run(Fill(gradient));
}

}  // namespace jebena::op
