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

void LayerNorm::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const auto size = static_cast<float>(in.cols());
  const Eager x(scratch, in);
  const Eager centred = x - x.RowSums() / size;
  const Eager deviation = (centred.RowSums(kSquare) / size + epsilon).Map(kSquareRoot);
  (centred / deviation * OrConstant(scales, 1) + OrConstant(offsets, 0)).CopyTo(out);
}

void LayerNormBackward::Decompose(Backend& backend) const {
  Scratch scratch(backend);
  const auto size = static_cast<float>(x.cols());
  const Eager in(scratch, x);
  const Eager centred = in - in.RowSums() / size;
  const Eager variance = centred.RowSums(kSquare) / size + epsilon;
  const Eager g = Eager(scratch, y_deriv) * scales;
  const Eager slope = g.RowSums(kMultiply, {centred}) / size / variance;
  ((g - g.RowSums() / size - centred * slope) / variance.Map(kSquareRoot)).CopyTo(out);
}

}  // namespace jebena::op
