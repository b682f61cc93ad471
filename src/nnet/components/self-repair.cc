#include "nnet/components/self-repair.h"

#include "cudamatrix/eager.h"

namespace jebena {

void SelfRepair::Compute(Backend& backend, const CuSubMatrix& push) const {
  Scratch scratch(backend);
  const int blocks = push.cols() / block_dim;
  const auto per_count = static_cast<float>(blocks);
  const Eager sign =
      Eager(scratch, slopes)
          .SumBlocks(block_dim)
          .Map(Functor::kSelfRepairSign, {count, lower * per_count, upper * per_count});
  backend.Run(op::RowDots(repaired, sign.view(), sign.view(), WriteMode::kAccumulate));
  backend.Run(op::Map{Functor::kMultiply, push, {sign, scale}});
}

}  // namespace jebena
