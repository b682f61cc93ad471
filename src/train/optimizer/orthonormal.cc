#include "train/optimizer/orthonormal.h"

#include "cudamatrix/strand.h"

namespace jebena {

// With P = W W' and q the squared scale: W -= (speed / 2q) (P - q I) W. A speed of 1 is the fastest
// that converges, and then it does so quadratically. P W and q W nearly cancel, so all is in f32.
void ConstrainOrthonormal(Backend& backend, const CuSubMatrix& weights, float scale) {
  using enum Functor;
  Strand strand(backend);
  const CuSubMatrix change = strand.Matrix(weights.rows(), weights.cols());
  const bool is_wide = weights.rows() <= weights.cols();
  const int size = is_wide ? weights.rows() : weights.cols();
  const CuSubMatrix gram = strand.Matrix(size, size);
  strand.Run(op::Gemm{gram, weights, weights, is_wide ? Transpose::kRight : Transpose::kLeft});

  Operand square = scale * scale;
  Operand rate = 1 / square.constant;
  if (scale < 0) {
    const CuSubMatrix row_squares = strand.Matrix(size, 1);
    const CuSubMatrix trace = strand.Matrix(1, 1);
    square = strand.Matrix(1, 1);
    rate = strand.Matrix(1, 1);
    strand.Run(op::RowDots(row_squares, gram, gram));
    strand.Run(op::ColumnSums{kIdentity, trace, {gram.Diagonal()}});
    strand.Run(op::ColumnSums{kIdentity, square.view, {row_squares}});
    strand.Run(op::Map{kSemiOrthogonalScale, square.view, {square, trace}});
    strand.Run(op::Map{kSemiOrthogonalRate, rate.view, {square, trace, static_cast<float>(size)}});
  }
  strand.Run(is_wide ? op::Gemm{change, gram, weights} : op::Gemm{change, weights, gram});
  strand.Run(op::Map{kAddScaled, change, {weights, square, -1, change}});
  strand.Run(op::Map{kAddScaled, weights, {change, rate, -0.5F, weights}});
}

}  // namespace jebena
