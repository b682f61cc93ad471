#include "cudamatrix/ops/chain.h"

#include "cudamatrix/profile-range.h"

namespace jebena::op {

void ChainForwardBackward::Decompose(Backend& backend) const {
  {
    const ProfileRange range(backend, "chain numerator");
    backend.Run(numerator);
  }
  const ProfileRange range(backend, "chain denominator");
  backend.Run(denominator);
}

void ChainDerivatives::Decompose(Backend& backend) const {
  const auto weight = [&](int col) { return weights.Cols(col, 1); };
  backend.Run(RowDots(squares, y, y));
  backend.Run(RowDots(xent_dots, numerator, xent));
  backend.Run(Map{Functor::kChainDerivative,
                  out,
                  {numerator, out, y, weight(0), weight(1), weight(2), kChainOutputLimit}});
  backend.Run(Map{Functor::kAddScaled, xent_deriv, {numerator, weight(0), xent_scale, 0}});
}

}  // namespace jebena::op
