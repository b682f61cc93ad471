#include "cudamatrix/backend.h"

namespace jebena::op {

void GroupedConvolution::Decompose(Backend& backend) const {
  backend.Run(Fill(out, bias));
  taps.ForEach(out, x, [&](int tap, const CuSubMatrix& to, const CuSubMatrix& from) {
    backend.Run(BatchedGemm{{.out = to.ColumnBlocks(groups),
                             .left = from.ColumnBlocks(groups),
                             .right = taps.WeightsOf(weights, tap, groups),
                             .mode = WriteMode::kAccumulate}});
  });
}

void DepthwiseConvolution::Decompose(Backend& backend) const {
  backend.Run(Fill(out, OrConstant(bias, 0)));
  taps.ForEach(is_backward ? in : out, is_backward ? out : in,
               [&](int tap, const CuSubMatrix& y, const CuSubMatrix& x) {
                 const CuSubMatrix& to = is_backward ? x : y;
                 backend.Run(MultiplyAdd(to, is_backward ? y : x, weights.Row(tap), to));
               });
}

}  // namespace jebena::op
