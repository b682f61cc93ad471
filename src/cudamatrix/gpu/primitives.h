// The primitives that are a kernel or two. tasks.h and chain.h have the others.
#pragma once

#include "cudamatrix/gpu/tasks.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::RowArgmax& op) {
  gpu.Kernel("row_argmax", EachRow(op.in), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::Softmax& op) {
  gpu.Kernel("softmax", EachRow(op.out), Operand(op.out), Operand(op.in), op.kind);
}

inline void Enqueue(Launcher& gpu, const op::MaskScores& op) {
  const op::SequenceRows& sequences = op.sequences;
  gpu.Kernel("mask_scores", EachElement(op.out), op.out, op.terms,
             sequences.At(sequences.valid, op.tile.first_key, op.tile.keys), sequences.count,
             op.heads.count, op.tile.first_key - op.tile.first_query, op.heads.max_distance,
             op.heads.left, op.heads.right);
}

inline void Enqueue(Launcher& gpu, const op::SumByDistance& op) {
  gpu.Kernel("sum_by_distance", EachElement(op.out), op.out, op.scores, op.sequences,
             op.heads.count, op.tile.first_key - op.tile.first_query, op.heads.max_distance,
             op.tile.keys);
}

inline void Enqueue(Launcher& gpu, const op::Rotate& op) {
  gpu.Kernel("rotate_pairs", EachElement(op.out), op.out, op.in, op.frequencies, op.sequences,
             op.frequencies.cols(), op.blocks, op.turns_back);
}

inline void Enqueue(Launcher& gpu, const op::RandomMask& op) {
  gpu.Kernel("random_mask", EachElement(op.out), op.out, op.seed, op.threshold, op.base, op.slope);
}

inline void Enqueue(Launcher& gpu, const op::Transposed& op) {
  gpu.Kernel("transposed", EachElement(op.out), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::AddLowerTriangle& op) {
  gpu.Kernel("add_lower_triangle", EachElement(op.in), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::Unpack& op) {
  gpu.Kernel("unpack", EachElement(op.out), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::SparseGemm& op) {
  if (op.out.cols() == 1)
    return gpu.Kernel("sparse_gemv", EachRow(op.out), op.out, op.left, op.right, op.mode);
  gpu.Kernel("sparse_gemm", EachElement(op.out), op.out, op.left, op.right, op.mode);
}

inline void Enqueue(Launcher& gpu, const op::Densify& op) {
  Enqueue(gpu, op::Fill(op.out));
  gpu.Kernel("place_elements", EachElement(op.out.rows(), 1), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::SparseRowDots& op) {
  gpu.Kernel("sparse_row_dots", EachElement(op.out), op.out, op.left, op.right);
}

inline void Enqueue(Launcher& gpu, const op::SumWindow& op) {
  gpu.Kernel("sum_window", EachElement(op.out), op.out, op.in, op.window, op.scale, op.squares,
             op.counts, op.place);
}

inline void Enqueue(Launcher& gpu, const op::PoolFrames& op) {
  gpu.Kernel("pool_frames", EachElement(op.out), op.out, op.memo, op.x, op.window,
             static_cast<int>(op.pooling.mode), op.pooling.p);
}

inline void Enqueue(Launcher& gpu, const op::PoolFramesBackward& op) {
  gpu.Kernel("pool_frames_backward", EachElement(op.out), op.out, op.memo, op.x, op.y_deriv,
             op.readers, static_cast<int>(op.pooling.mode), op.pooling.p);
}

inline void Enqueue(Launcher& gpu, const op::PoolColumns& op) {
  gpu.Kernel("pool_columns", EachElement(op.out), op.out, op.in, op.lists.starts, op.lists.columns,
             static_cast<int>(op.pooling), op.pooling == Pooling::kMaximum ? op::kLeastMaximum : 0,
             op.scale);
}

inline void Enqueue(Launcher& gpu, const op::PoolColumnsBackward& op) {
  gpu.Kernel("pool_columns_backward", EachElement(op.out), op.out, op.x, op.y, op.y_deriv,
             op.readers.starts, op.readers.columns, static_cast<int>(op.pooling));
}

}  // namespace jebena::gpu
