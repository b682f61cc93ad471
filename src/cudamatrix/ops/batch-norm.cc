#include "cudamatrix/ops/batch-norm.h"

#include "cudamatrix/eager.h"

namespace jebena::op {
namespace {

using enum Functor;

bool AreVectors(std::initializer_list<CuSubMatrix> vectors, int size) {
  return std::ranges::all_of(vectors, [&](const auto& v) { return HasShape(v, 1, size); });
}

bool MayBeVectors(std::initializer_list<CuSubMatrix> vectors, int size) {
  return std::ranges::all_of(vectors,
                             [&](const auto& v) { return v.empty() || HasShape(v, 1, size); });
}

bool MasksFit(const CuSubMatrix& x, const CuSubMatrix& dropout_mask, const CuSubMatrix& valid) {
  return (dropout_mask.empty() ||
          (HasShape(dropout_mask.Row(0), 1, x.cols()) && Divides(dropout_mask.rows(), x.rows()))) &&
         (valid.empty() || HasShape(valid, x.rows(), 1));
}

CuSubMatrix ValuesOf(Scratch& scratch, const BatchNormInput& x) {
  return x.applies_relu ? Eager(scratch, x.values).Map(kRelu).view() : x.values;
}

// Of each column.
Eager SumBoth(Scratch& scratch, Functor first, Functor second, const Operands& in,
              const CuSubMatrix& valid = {}) {
  const CuSubMatrix sums = scratch.Matrix(2, in[0].view.cols());
  scratch.backend().Run(
      ColumnSums{first, sums.Row(0), in, WriteMode::kOverwrite, valid, second, sums.Row(1)});
  return {scratch, sums};
}

Eager SumBlocks(Scratch& scratch, const Eager& sums, int row, const Moments& moments) {
  return Eager(scratch, sums.view().Row(row)).SumBlocks(moments.block_dim);
}

}  // namespace

bool BatchNormMoments::Fits() const {
  return HasShape(out, 2, x.values.cols()) && Divides(moments.block_dim, out.cols()) &&
         MayBeVectors({sums, squares}, moments.block_dim) && sums.empty() == squares.empty() &&
         MayBeVectors({relu.values, relu.slopes}, out.cols());
}

void BatchNormMoments::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const CuSubMatrix values = ValuesOf(scratch, x);
  const Eager both = SumBoth(scratch, kIdentity, kSquare, {values});
  const Eager sum = SumBlocks(scratch, both, 0, moments);
  const Eager square = SumBlocks(scratch, both, 1, moments);
  backend.Run(Map{kDivide, out.Row(0), {sum, moments.samples}});
  backend.Run(Map{kBatchNormScale,
                  out.Row(1),
                  {square, out.Row(0), moments.samples, epsilon, moments.target_rms}});
  sum.AddTo(sums);
  square.AddTo(squares);
  backend.Run(Add(relu.values, both.view().Row(0)));
  backend.Run(AddColumnSums(relu.slopes, values, kReluSlope));
}

bool BatchNorm::Fits() const {
  return SameSize(out, x.values) && AreVectors({mean, scale}, out.cols()) &&
         MasksFit(out, dropout_mask, valid) && TilesFit(bypass, out.rows(), out.cols());
}

void BatchNorm::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const CuSubMatrix values = ValuesOf(scratch, x);
  const Operand mask = OrConstant(dropout_mask, 1);
  if (bypass.empty()) backend.Run(Map{kBatchNorm, out, {values, mean, scale, mask}});
  for (const CuTile& tile : bypass) {
    const Operand flags = valid.empty() ? Operand(1) : RowsBeside(tile, valid);
    backend.Run(Map{kBatchNormWithBypass,
                    RowsBeside(tile, out),
                    {RowsBeside(tile, values), mean, scale, mask, flags, tile.view, bypass_scale}});
  }
}

bool BatchNormDerivMoments::Fits() const {
  return HasShape(out, 2, y_deriv.cols()) && SameSize(y_deriv, x.values) &&
         Divides(moments.block_dim, out.cols()) && AreVectors({mean, scale}, out.cols()) &&
         MasksFit(y_deriv, dropout_mask, valid);
}

void BatchNormDerivMoments::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const Eager both =
      SumBoth(scratch, kMultiply, kBatchNormCovariance,
              {y_deriv, OrConstant(dropout_mask, 1), ValuesOf(scratch, x), mean}, valid);
  backend.Run(Map{kDivide, out.Row(0), {SumBlocks(scratch, both, 0, moments), moments.samples}});
  backend.Run(
      Map{kBatchNormSlope,
          out.Row(1),
          {SumBlocks(scratch, both, 1, moments), moments.samples, scale, moments.target_rms}});
}

bool BatchNormBackward::Fits() const {
  return SameSize(out, x.values) && SameSize(out, y_deriv) &&
         AreVectors({mean, scale, deriv_mean, deriv_slope}, out.cols()) &&
         MasksFit(out, dropout_mask, valid) &&
         (!relu || MayBeVectors({relu->repair, relu->deriv_squares}, out.cols()));
}

void BatchNormBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const CuSubMatrix values = ValuesOf(scratch, x);
  // Only the result is rounded.
  const CuSubMatrix deriv = out.IsPlain() ? out : scratch.Matrix(out.rows(), out.cols());
  backend.Run(
      Map{kBatchNormBackward,
          deriv,
          {y_deriv, OrConstant(dropout_mask, 1), values, mean, scale, deriv_mean, deriv_slope}});
  if (!valid.empty()) backend.Run(ZeroRows{deriv, valid});
  if (!relu) return backend.Run(Copy(out, deriv));
  backend.Run(AddColumnSums(relu->deriv_squares, deriv, kSquare));
  backend.Run(Map{kReluBackward, out, {values, deriv, OrConstant(relu->repair, 0)}});
}

}  // namespace jebena::op
