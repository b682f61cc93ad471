#include "cudamatrix/ops/softmax.h"

#include "cudamatrix/eager.h"

namespace jebena::op {

void SoftmaxBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const Eager dy(scratch, y_deriv);
  if (kind == SoftmaxKind::kLog) {
    (dy - Eager(scratch, y).Map(Functor::kExp) * dy.RowSums()).CopyTo(out);
  } else {
    ((dy - dy.RowSums(Functor::kMultiply, {y})) * y).CopyTo(out);
  }
}

void CrossEntropyBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const CuSubMatrix dense = scratch.Matrix(y.rows(), y.cols());
  backend.Run(Densify{dense, y_deriv});
  backend.Run(AddColumnSums(deriv_squares, dense, Functor::kSquare));
  backend.Run(SoftmaxBackward{SoftmaxKind::kLog, out, y, dense});
}

}  // namespace jebena::op
