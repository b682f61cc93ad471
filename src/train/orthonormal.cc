#include "train/orthonormal.h"

namespace jebena {

// With P = W W' and q the squared scale: W -= (speed / 2q) (P - q I) W. A speed of 1 is the fastest
// that converges, and then it does so quadratically.
void OrthonormalConstraint::Apply(const CuSubMatrix& weights, float scale) {
  const FullPrecision exact(backend_);  // P W and q W nearly cancel.
  const bool is_wide = weights.rows() <= weights.cols();
  const int size = is_wide ? weights.rows() : weights.cols();
  const CuSubMatrix gram = gram_.Resize(size, size);
  backend_.Run(op::Gemm{gram, weights, weights, is_wide ? Transpose::kRight : Transpose::kLeft});

  const CuSubMatrix pull = pull_.Resize(1, 2);
  const CuSubMatrix square = pull.Cols(0, 1);
  const CuSubMatrix rate = pull.Cols(1, 1);
  if (scale > 0) {
    backend_.Run(op::Fill{square, scale * scale});
    backend_.Run(op::Fill{rate, 1 / (scale * scale)});
  } else {
    backend_.Run(op::SemiOrthogonalScale{pull, gram});
  }

  const CuSubMatrix change = change_.Resize(weights.rows(), weights.cols());
  backend_.Run(is_wide ? op::Gemm{change, gram, weights} : op::Gemm{change, weights, gram});
  backend_.Run(op::ScaleBy{change, weights, square, -1, WriteMode::kAccumulate});
  backend_.Run(op::ScaleBy{weights, change, rate, -0.5, WriteMode::kAccumulate});
}

}  // namespace jebena
