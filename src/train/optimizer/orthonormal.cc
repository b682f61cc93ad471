#include "train/optimizer/orthonormal.h"

#include "cudamatrix/eager.h"

namespace jebena {

// With P = W W' and q the squared scale: W -= (speed / 2q) (P - q I) W. A speed of 1 is the fastest
// that converges, and then it does so quadratically. P W and q W nearly cancel, so all is in f32.
void ConstrainOrthonormal(Backend& backend, const CuSubMatrix& weights, float scale) {
  using enum Functor;
  Scratch scratch(backend);
  const CuSubMatrix change = scratch.Matrix(weights.rows(), weights.cols());
  const bool is_wide = weights.rows() <= weights.cols();
  const int size = is_wide ? weights.rows() : weights.cols();
  const CuSubMatrix gram = scratch.Matrix(size, size);
  backend.Run(op::Gemm{gram, weights, weights, is_wide ? Transpose::kRight : Transpose::kLeft});

  Operand square = scale * scale;
  Operand rate = 1 / square.constant;
  if (scale < 0) {
    const Eager trace = Eager(scratch, gram.Diagonal()).ColumnSums();
    const Eager fitted =
        Eager(scratch, gram).RowSums(kSquare).ColumnSums().Map(kSemiOrthogonalScale, {trace});
    square = fitted;
    rate = fitted.Map(kSemiOrthogonalRate, {trace, static_cast<float>(size)});
  }
  backend.Run(is_wide ? op::Gemm{change, gram, weights} : op::Gemm{change, weights, gram});
  backend.Run(op::Map{kAddScaled, change, {weights, square, -1, change}});
  backend.Run(op::Map{kAddScaled, weights, {change, rate, -0.5F, weights}});
}

}  // namespace jebena
