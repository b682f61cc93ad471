// The fused operations that have kernels of their own. The others are decomposed.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::ZeroRows& op) {
  gpu.Kernel("zero_rows", EachElement(op.out), op.out, op.valid);
}

inline void Enqueue(Launcher& gpu, const op::SoftmaxBackward& op) {
  gpu.Kernel("softmax_backward", EachRow(op.out), op.out, op.y, op.y_deriv, op.kind);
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

// The rows of a batch-norm memo, as in kernels/normalization.cl.
inline constexpr int kFirstSumRow = 2;
inline constexpr int kSecondSumRow = 3;

inline void Enqueue(Launcher& gpu, const op::BatchNormMoments& op) {
  gpu.backend().Run(op::ColumnSums{.functor = Functor::kIdentity,
                                   .out = op.out.Row(kFirstSumRow),
                                   .in = {op.in},
                                   .second_functor = Functor::kSquare,
                                   .second_out = op.out.Row(kSecondSumRow)});
  gpu.Kernel("batch_norm_moments", EachElement(1, op.shape.block_dim), op.out, op.sums, op.squares,
             op.in.cols() / op.shape.block_dim, op.shape.SampleCount(op.in.cols()),
             op.shape.epsilon, op.shape.target_rms);
}

inline void Enqueue(Launcher& gpu, const op::BatchNorm& op) {
  gpu.Kernel("batch_norm", EachElement(op.out), op.out, op.in, op.mean, op.scale, op.dropout_mask,
             op.dropout_mask.rows(), op.bypass, op.bypass_scale, op.valid);
}

inline void Enqueue(Launcher& gpu, const op::BatchNormBackward& op) {
  Backend& backend = gpu.backend();
  backend.Run(op::ColumnSums{.functor = Functor::kMultiply,
                             .out = op.memo.Row(kFirstSumRow),
                             .in = {op.y_deriv, OrConstant(op.dropout_mask, 1), op.x,
                                    op.memo.Row(op::BatchNormShape::kMeanRow)},
                             .second_functor = Functor::kBatchNormCovariance,
                             .second_out = op.memo.Row(kSecondSumRow)});
  gpu.Kernel("batch_norm_deriv_moments", EachElement(1, op.shape.block_dim), op.memo,
             op.x.cols() / op.shape.block_dim, op.shape.SampleCount(op.x.cols()),
             op.shape.target_rms);
  // The squares are of a value that one kernel for both would never store.
  const op::FusedRelu relu = op.relu.value_or(op::FusedRelu());
  const bool in_one_pass = op.relu && relu.deriv_squares.empty();
  gpu.Kernel("batch_norm_backward", EachElement(op.out), op.out, op.x, op.y_deriv, op.memo,
             op.dropout_mask, op.dropout_mask.rows(), op.valid, in_one_pass, relu.repair);
  if (relu.deriv_squares.empty()) return;
  backend.Run(op::AddColumnSums(relu.deriv_squares, op.out, Functor::kSquare));
  backend.Run(op::Map{Functor::kReluBackward, op.out, {op.x, op.out, OrConstant(relu.repair, 0)}});
}

inline void Enqueue(Launcher& gpu, const op::Lstm& op) {
  gpu.Kernel("lstm", EachElement(op.out.rows(), op.in.cells()), op.out, op.in.x, op.in.peepholes,
             op.in.has_dropout());
}

inline void Enqueue(Launcher& gpu, const op::LstmBackward& op) {
  gpu.Kernel("lstm_backward", EachElement(op.out.rows(), op.in.cells()), op.out, op.in.x,
             op.in.peepholes, op.in.has_dropout(), op.y_deriv, op.repair.slopes, op.repair.count,
             op.repair.settings);
}

inline void Enqueue(Launcher& gpu, const op::LstmSums& op) {
  gpu.Kernel("lstm_sums", EachElement(op.out.rows(), op.in.cells()), op.out, op.in.x,
             op.in.peepholes, op.in.has_dropout(), op.y_deriv, op.repair.slopes, op.repair.count,
             op.repair.settings, op.valid, op.y_deriv.rows());
}

inline void Enqueue(Launcher& gpu, const op::ClipRows& op) {
  const op::Boundaries& at = op.boundaries;
  gpu.Kernel("clip_rows", EachRow(op.out), op.out, op.in, op.kinds, op.scale, op.clip_above,
             op.zero_above, at.sequences, at.first_t, at.t_step, at.interval, at.width);
  gpu.Kernel("count_kinds", EachRow(op::ClipRows::kKinds, op.in.rows()), op.counts[0], op.counts[1],
             op.counts[2], op.counts[3], op.kinds, op.valid);
}

// A thread for each element of `out`; the shape follows the operands.
template <class... Operands>
void AttentionKernel(Launcher& gpu, std::string_view name, const op::AttentionShape& shape,
                     const CuSubMatrix& out, const Operands&... operands) {
  gpu.Kernel(name, EachElement(out), out, operands..., shape.key_dim, shape.value_dim, shape.places,
             shape.own_place, shape.key_scale, shape.head_out());
}

inline void Enqueue(Launcher& gpu, const op::Attend& op) {
  AttentionKernel(gpu, "attention_scores", op.shape, op.weights, op.x, op.window);
  gpu.Kernel("attention_softmax", EachElement(op.entropies), op.weights, op.entropies, op.window,
             op.shape.places);
  AttentionKernel(gpu, "attention_values", op.shape, op.out, op.weights, op.x, op.window);
}

inline void Enqueue(Launcher& gpu, const op::AttendBackward& op) {
  AttentionKernel(gpu, "attention_weight_derivs", op.shape, op.scratch, op.x, op.y_deriv,
                  op.window);
  gpu.Kernel("attention_score_derivs", EachElement(op.scratch.rows(), op.shape.heads), op.scratch,
             op.weights, op.shape.places);
  AttentionKernel(gpu, "attention_backward", op.shape, op.out, op.scratch, op.weights, op.x,
                  op.y_deriv, op.window, op.readers);
}

}  // namespace jebena::gpu
