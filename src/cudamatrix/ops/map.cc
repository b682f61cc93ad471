#include "cudamatrix/ops/map.h"

#include "cudamatrix/backend.h"

namespace jebena::op {
namespace {

// Whether each operand repeats to cover `shape`, and is a column, or as wide as `block` or `shape`.
bool Cover(const Operands& operands, const CuSubMatrix& shape, int block) {
  return std::ranges::all_of(operands, [&](const Operand& operand) {
    const CuSubMatrix& view = operand.view;
    return operand.is_constant || SameSize(view, shape) ||
           (view.batch() == 1 && Divides(view.rows(), shape.rows()) &&
            Divides(block, shape.cols()) &&
            (view.cols() == 1 || view.cols() == block || view.cols() == shape.cols()));
  });
}

bool CanSum(Functor functor, const Operands& in) {
  return InfoOf(functor).is_summand && InfoOf(functor).arity <= in.size() && !in[0].is_constant &&
         Cover(in, in[0].view, in[0].view.cols());
}

}  // namespace

int Map::BlockWidth() const {
  int width = out.cols();
  for (const Operand& operand : in) {
    if (operand.view.cols() > 1) width = std::min(width, operand.view.cols());
  }
  return width;
}

bool Map::Fits() const {
  return out.batch() == 1 && in.size() == InfoOf(functor).arity && Cover(in, out, BlockWidth());
}

bool RowSums::Fits() const { return CanSum(functor, in) && HasShape(out, in[0].view.rows(), 1); }

bool ColumnSums::Fits() const {
  return CanSum(functor, in) && CanSum(second_functor, in) && HasShape(out, 1, in[0].view.cols()) &&
         (second_out.empty() || (SameShape(second_out, out) && (functor == Functor::kIdentity ||
                                                                functor == Functor::kMultiply))) &&
         (valid.empty() || HasShape(valid, in[0].view.rows(), 1));
}

void ZeroRows::Decompose(Backend& backend) const {
  backend.Run(Map{Functor::kMask, out, {out, valid}});
}

}  // namespace jebena::op
