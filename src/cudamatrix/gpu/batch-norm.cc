#include "cudamatrix/gpu/batch-norm.h"

#include "cudamatrix/strand.h"

namespace jebena::gpu {
namespace {

Grid EachColumnOfABlock(const Strips& strips, const op::Moments& moments) {
  return {strips.count, moments.block_dim, CeilDivide(moments.block_dim, kLanes)};
}

}  // namespace

void Enqueue(Launcher& gpu, const op::BatchNormMoments& op) {
  const int cols = op.out.cols();
  const Strips strips(op.x.values, kLanes);
  Strand strand(gpu.backend());
  const CuSubMatrix sums = strand.Matrix(strips.count, cols);
  const CuSubMatrix squares = strand.Matrix(strips.count, cols);
  const CuSubMatrix slopes = strand.Matrix(strips.count, cols);
  gpu.Kernel("batch_norm_sums", strips.grid, Operand(sums), Operand(squares), Operand(slopes),
             Operand(op.x.values), op.x.applies_relu);
  gpu.Kernel("batch_norm_moments", EachColumnOfABlock(strips, op.moments), op.out, sums, squares,
             cols / op.moments.block_dim, op.moments.samples, op.moments.target_rms, op.epsilon,
             op.sums, op.squares);
  strand.Run(op::AddColumnSums(op.relu.values, sums));
  strand.Run(op::AddColumnSums(op.relu.slopes, slopes));
}

void Enqueue(Launcher& gpu, const op::BatchNorm& op) {
  const auto normalize = [&](int first_row, int rows, const Operand& valid, const Operand& bypass) {
    const CuSubMatrix out = op.out.Rows(first_row, rows);
    const Strips strips(out, kLanes);
    gpu.Kernel("batch_norm", strips.grid, Operand(out), Operand(op.x.values.Rows(first_row, rows)),
               op.x.applies_relu, Operand(op.mean), Operand(op.scale),
               OrConstant(op.dropout_mask, 1), valid, bypass, op.bypass_scale, strips.count);
  };
  if (op.bypass.empty()) normalize(0, op.out.rows(), 1, 0);
  for (const CuTile& tile : op.bypass) {
    normalize(tile.first_row, tile.view.rows(),
              op.valid.empty() ? Operand(1) : RowsBeside(tile, op.valid), tile.view);
  }
}

void Enqueue(Launcher& gpu, const op::BatchNormDerivMoments& op) {
  const int cols = op.out.cols();
  const Strips strips(op.y_deriv, kLanes);
  Scratch scratch(gpu.backend());
  const CuSubMatrix sums = scratch.Matrix(strips.count, cols);
  const CuSubMatrix covariances = scratch.Matrix(strips.count, cols);
  gpu.Kernel("batch_norm_deriv_sums", strips.grid, Operand(sums), Operand(covariances),
             Operand(op.x.values), op.x.applies_relu, Operand(op.y_deriv), Operand(op.mean),
             OrConstant(op.dropout_mask, 1), OrConstant(op.valid, 1));
  gpu.Kernel("batch_norm_deriv_moments", EachColumnOfABlock(strips, op.moments), op.out, sums,
             covariances, cols / op.moments.block_dim, op.moments.samples, op.moments.target_rms,
             op.scale);
}

void Enqueue(Launcher& gpu, const op::BatchNormBackward& op) {
  const Strips strips(op.out, kLanes);
  const op::FusedRelu relu = op.relu.value_or(op::FusedRelu());
  Strand strand(gpu.backend());
  const CuSubMatrix squares = strand.Matrix(strips.count, op.out.cols());
  gpu.Kernel("batch_norm_backward", strips.grid, Operand(op.out), Operand(op.x.values),
             op.x.applies_relu, Operand(op.y_deriv), Operand(op.mean), Operand(op.scale),
             Operand(op.deriv_mean), Operand(op.deriv_slope), OrConstant(op.dropout_mask, 1),
             OrConstant(op.valid, 1), op.relu.has_value(), Operand(relu.repair), Operand(squares));
  strand.Run(op::AddColumnSums(relu.deriv_squares, squares));
}

}  // namespace jebena::gpu
