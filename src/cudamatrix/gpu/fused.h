// The fused operations that are a few kernels. Those that have no Enqueue() at all are decomposed.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::ZeroRows& op) {
  gpu.Kernel("zero_rows", EachRow(op.out), Operand(op.out), op.valid);
}

inline void Enqueue(Launcher& gpu, const op::SoftmaxBackward& op) {
  gpu.Kernel("softmax_backward", EachRow(op.out), Operand(op.out), Operand(op.y),
             Operand(op.y_deriv), op.kind);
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

inline void Enqueue(Launcher& gpu, const op::LayerNorm& op) {
  gpu.Kernel("layer_norm", EachRow(op.out), op.out, op.in, op.scales, op.offsets, op.epsilon);
}

inline void Enqueue(Launcher& gpu, const op::LayerNormBackward& op) {
  gpu.Kernel("layer_norm_backward", EachRow(op.out), op.out, op.x, op.y_deriv, op.scales,
             op.epsilon);
}

inline void Enqueue(Launcher& gpu, const op::DepthwiseConvolution& op) {
  gpu.Kernel("convolve_depthwise", EachElement(op.out), op.out, op.in, op.weights, op.bias,
             op.taps.count, op.taps.left, op.taps.sequences, op.is_backward);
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
