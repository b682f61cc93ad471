#include "cudamatrix/ops/normalization.h"

#include "cudamatrix/eager.h"

namespace jebena::op {

using enum Functor;

void Normalize::Decompose(Backend& backend) const {
  const int blocks = in.cols() / block_dim;
  const float target = static_cast<float>(block_dim) * target_rms * target_rms;
  for (int k = 0; k < blocks; ++k) {
    Scratch scratch(backend);
    const Eager x(scratch, in.ColumnBlocks(blocks).Item(k));
    const CuSubMatrix y = out.ColumnBlocks(blocks).Item(k);
    const Eager excess =
        (x.RowSums(kSquare) / target).Map(kAtLeast, {kMeanSquareFloor}).Map(kSquareRoot);
    (x / excess).CopyTo(y.Cols(0, block_dim));
    if (y.cols() > block_dim) (excess * target_rms).Map(kLog).CopyTo(y.Cols(block_dim, 1));
  }
}

void NormalizeBackward::Decompose(Backend& backend) const {
  const int blocks = x.cols() / block_dim;
  const float target = static_cast<float>(block_dim) * target_rms * target_rms;
  for (int k = 0; k < blocks; ++k) {
    Scratch scratch(backend);
    const Eager in(scratch, x.ColumnBlocks(blocks).Item(k));
    const CuSubMatrix derivs = y_deriv.ColumnBlocks(blocks).Item(k);
    const Eager dy(scratch, derivs.Cols(0, block_dim));
    const Eager squares = in.RowSums(kSquare);
    const Eager ratio = squares / target;
    const Eager along_x = (dy.RowSums(kMultiply, {in}) / squares)
                              .Map(kMask, {ratio.Map(kGreater, {kMeanSquareFloor})});
    Eager dx = (dy - in * along_x) / ratio.Map(kAtLeast, {kMeanSquareFloor}).Map(kSquareRoot);
    if (derivs.cols() > block_dim) {
      const float least = static_cast<float>(block_dim) * kMeanSquareFloor;
      dx = dx + in * derivs.Cols(block_dim, 1) / squares.Map(kAtLeast, {least});
    }
    dx.CopyTo(out.ColumnBlocks(blocks).Item(k));
  }
}

void BatchNormMoments::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const Eager x(scratch, in);
  const float count = shape.SampleCount(in.cols());
  const Eager sum = x.ColumnSums().SumBlocks(shape.block_dim);
  const Eager sum_of_squares = x.ColumnSums(kSquare).SumBlocks(shape.block_dim);
  const Eager mean = sum / count;
  const Eager variance = (sum_of_squares / count - mean * mean).Map(kAtLeast, {0});
  mean.CopyTo(out.Row(BatchNormShape::kMeanRow));
  const Eager deviation = (variance + shape.epsilon).Map(kSquareRoot);
  backend.Run(Map{kDivide, out.Row(BatchNormShape::kScaleRow), {shape.target_rms, deviation}});
  sum.AddTo(sums);
  sum_of_squares.AddTo(squares);
}

void BatchNorm::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const Eager y = ((Eager(scratch, in) - mean) * scale * OrConstant(dropout_mask, 1))
                      .Map(kMask, {OrConstant(valid, 1)});
  backend.Run(Map{kMultiplyAdd, out, {OrConstant(bypass, 0), bypass_scale, y}});
}

void BatchNormBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const auto mean_of = [&](const Eager& values) {
    return values.ColumnSums().SumBlocks(shape.block_dim) / shape.SampleCount(x.cols());
  };
  const Eager scale(scratch, memo.Row(BatchNormShape::kScaleRow));
  const Eager z =
      (Eager(scratch, x) - memo.Row(BatchNormShape::kMeanRow)) * scale / shape.target_rms;
  const Eager dy = Eager(scratch, y_deriv) * OrConstant(dropout_mask, 1);
  const Eager dx =
      ((dy - mean_of(dy) - z * mean_of(dy * z)) * scale).Map(kMask, {OrConstant(valid, 1)});
  if (!relu) return dx.CopyTo(out);
  dx.ColumnSums(kSquare).AddTo(relu->deriv_squares);
  backend.Run(Map{kReluBackward, out, {x, dx, OrConstant(relu->repair, 0)}});
}

}  // namespace jebena::op
