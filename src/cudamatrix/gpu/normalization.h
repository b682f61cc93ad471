// Maps operations/normalization.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/activation.h"
#include "cudamatrix/gpu/gemm.h"
#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

// The rows of a batch-norm memo, as in kernels/normalization.cl.
inline constexpr int kFirstSumRow = 2;
inline constexpr int kSecondSumRow = 3;

inline float SampleCount(const op::BatchNormShape& shape, int blocks) {
  return static_cast<float>(shape.valid_rows) * static_cast<float>(blocks);
}

inline void Enqueue(Launcher& gpu, const op::Normalize& op) {
  const int blocks = op.in.cols() / op.block_dim;
  gpu.Kernel("normalize_blocks", EachRow(op.in.rows() * blocks, op.block_dim), op.out, op.in,
             blocks, op.out.cols() / blocks, op.target_rms);
}
inline void Enqueue(Launcher& gpu, const op::NormalizeBackward& op) {
  const int blocks = op.x.cols() / op.block_dim;
  gpu.Kernel("normalize_backward", EachRow(op.x.rows() * blocks, op.block_dim), op.out, op.x,
             op.y_deriv, blocks, op.y_deriv.cols() / blocks, op.target_rms);
}

inline void Enqueue(Launcher& gpu, const op::BatchNormMoments& op) {
  const int blocks = op.in.cols() / op.shape.block_dim;
  gpu.SumColumns({op.out.Row(kFirstSumRow), op.out.Row(kSecondSumRow), WriteMode::kOverwrite,
                  ColumnTerms::kValuesAndSquares, op.in});
  gpu.Kernel("batch_norm_moments", EachElement(1, op.shape.block_dim), op.out, op.sums, op.squares,
             blocks, SampleCount(op.shape, blocks), op.shape.epsilon, op.shape.target_rms);
}
inline void Enqueue(Launcher& gpu, const op::BatchNorm& op) {
  gpu.Kernel("batch_norm", EachElement(op.out), op.out, op.in, op.mean, op.scale, op.dropout_mask,
             op.dropout_mask.rows(), op.bypass, op.bypass_scale, op.valid);
}
inline void Enqueue(Launcher& gpu, const op::BatchNormBackward& op) {
  const int blocks = op.x.cols() / op.shape.block_dim;
  gpu.SumColumns({.first = op.memo.Row(kFirstSumRow),
                  .second = op.memo.Row(kSecondSumRow),
                  .mode = WriteMode::kOverwrite,
                  .terms = ColumnTerms::kDerivsAndDots,
                  .in = op.x,
                  .extra = op.y_deriv,
                  .mean = op.memo.Row(op::BatchNormShape::kMeanRow),
                  .dropout_mask = op.dropout_mask});
  gpu.Kernel("batch_norm_deriv_moments", EachElement(1, op.shape.block_dim), op.memo, blocks,
             SampleCount(op.shape, blocks), op.shape.target_rms);
  // The squares are of a value that one kernel for both would never store.
  const op::FusedRelu below = op.relu.value_or(op::FusedRelu());
  const bool in_one_pass = op.relu && below.deriv_squares.empty();
  gpu.Kernel("batch_norm_backward", EachElement(op.out), op.out, op.x, op.y_deriv, op.memo,
             op.dropout_mask, op.dropout_mask.rows(), op.valid, in_one_pass, below.repair);
  if (below.deriv_squares.empty()) return;
  Enqueue(gpu, op::AddColumnSums{below.deriv_squares, op.out, op::AddColumnSums::Of::kSquares});
  Enqueue(gpu, op::ActivateBackward{Activation::kRelu, op.out, op.x, op.out, below.repair});
}

}  // namespace jebena::gpu
