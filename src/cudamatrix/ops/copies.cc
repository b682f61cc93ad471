#include "cudamatrix/ops/copies.h"

#include "cudamatrix/backend.h"

namespace jebena::op {

bool Copies::Fits() const {
  return std::ranges::all_of(copies, [](const ScaledCopy& copy) {
    const CuSubMatrix& from = copy.from.view;
    return copy.from.is_constant || SameSize(from, copy.to) || HasSize(from, 1, copy.to.cols());
  });
}

void Copies::Decompose(Backend& backend) const {
  for (const auto& [to, from, mode, scale] : copies) {
    backend.Run(mode == WriteMode::kAccumulate ? Map{Functor::kMultiplyAdd, to, {from, scale, to}}
                : scale == 1                   ? Fill(to, from)
                                               : Map{Functor::kMultiply, to, {from, scale}});
  }
}

}  // namespace jebena::op
