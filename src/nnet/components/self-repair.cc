#include "nnet/components/self-repair.h"

namespace jebena {

void SelfRepair::Compute(Strand& strand, const CuSubMatrix& push) const {
  const int blocks = push.cols() / block_dim;
  const CuSubMatrix sign = strand.Matrix(1, block_dim);
  if (blocks > 1)
    strand.Run(op::ColumnSums{Functor::kIdentity, sign, {slopes.Reshaped(blocks, block_dim)}});
  const auto per_count = static_cast<float>(blocks);
  strand.Run(op::Map{Functor::kSelfRepairSign,
                     sign,
                     {blocks > 1 ? sign : slopes, count, lower * per_count, upper * per_count}});
  strand.Run(op::RowDots(repaired, sign, sign, WriteMode::kAccumulate));
  strand.Run(op::Map{Functor::kMultiply, push, {sign, scale}});
}

}  // namespace jebena
