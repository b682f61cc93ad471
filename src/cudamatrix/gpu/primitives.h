// Maps each primitive onto its kernels, or for a GEMM onto the vendor's library.
#pragma once

#include <algorithm>
#include <utility>

#include "cudamatrix/gpu/launcher.h"
#include "cudamatrix/scratch.h"

namespace jebena::gpu {

// A library that has no bf16 gets such operands widened.
inline void Enqueue(Launcher& gpu, op::Gemm op) {
  Scratch scratch(gpu.backend());
  for (CuSubMatrix* operand : {&op.left, &op.right}) {
    if (operand->IsPlain() || gpu.backend().Offers(Precision::kBfloat16)) continue;
    const CuSubMatrix wide = scratch.Matrix(operand->rows(), operand->cols());
    gpu.backend().Run(op::Cast{wide, std::exchange(*operand, wide)});
  }
  gpu.backend().LaunchGemm(op);
}

inline void Enqueue(Launcher& gpu, const op::Map& op) {
  const Operands& in = op.in;
  gpu.Kernel("map", EachElement(op.out), op.out, op.functor, in[0], in[1], in[2], in[3], in[4],
             in[5], in[6]);
}

inline void Enqueue(Launcher& gpu, const op::RowSums& op) {
  const Operands& in = op.in;
  gpu.Kernel("row_sums", EachRow(in[0].view), op.out, op.functor, in[0], in[1], in[2], in[3],
             op.mode);
}

// The number of strips depends on the shape alone, so the order of the sums does too.
inline void Enqueue(Launcher& gpu, const op::ColumnSums& op) {
  constexpr int kLeastRowsPerStrip = 8;
  constexpr int kMostStrips = 128;
  const Operands& in = op.in;
  const int count = std::clamp(in[0].view.rows() / kLeastRowsPerStrip, 1, kMostStrips);
  Scratch scratch(gpu.backend());
  const CuSubMatrix strips = scratch.Matrix(2 * count, op.out.cols());
  gpu.Kernel("sum_strips", EachElement(count, op.out.cols()), strips.Rows(0, count),
             strips.Rows(count, count), op.functor, op.second_functor, in[0], in[1], in[2], in[3],
             op.valid);
  gpu.Kernel("add_strips", EachElement(op.second_out.empty() ? 1 : 2, op.out.cols()), op.out,
             op.second_out, strips, count, op.mode);
}

inline void Enqueue(Launcher& gpu, const op::RowArgmax& op) {
  gpu.Kernel("row_argmax", EachRow(op.in), op.out, op.in);
}

inline void Enqueue(Launcher& gpu, const op::Softmax& op) {
  gpu.Kernel("softmax", EachRow(op.out), op.out, op.in, op.kind);
}

inline void Enqueue(Launcher& gpu, const op::RandomMask& op) {
  gpu.Kernel("random_mask", EachElement(op.out), op.out, op.seed, op.threshold, op.base, op.slope);
}

inline void Enqueue(Launcher& gpu, const op::Cast& op) {
  gpu.Kernel(op.in.IsPlain() ? "to_bfloat16" : "from_bfloat16", EachElement(op.out), op.out, op.in);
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

inline Grid EachSequence(const CuSequences& sequences, const CuGraph& graph) {
  return {sequences.count, graph.states, sequences.count};
}

inline void Enqueue(Launcher& gpu, const op::LeakyForwardBackward& op) {
  const int states = op.graph.states;
  Scratch scratch(gpu.backend());
  const CuSubMatrix work = scratch.Matrix(op.sequences.frames + op.sequences.count, states + 1);
  const CuSubMatrix spare = scratch.Matrix(op.sequences.count, 2 * states + op.in.cols());
  gpu.Kernel("leaky_forward_backward", EachSequence(op.sequences, op.graph), op.out, op.posteriors,
             op.in, op.initial, op.graph, op.sequences, work, spare, op.in.cols(), op.leak,
             op::kChainOutputLimit);
}

inline void Enqueue(Launcher& gpu, const op::ForwardBackward& op) {
  Scratch scratch(gpu.backend());
  const CuSubMatrix work = scratch.Matrix(1, op.values);
  const CuSubMatrix spare = scratch.Matrix(3, op.graph.states);
  gpu.Kernel("forward_backward", EachSequence(op.sequences, op.graph), op.out, op.posteriors, op.in,
             op.final_weights, op.graph, op.sequences, op.layers, work, spare);
}

}  // namespace jebena::gpu
