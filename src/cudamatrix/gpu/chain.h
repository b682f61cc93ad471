// Maps operations/chain.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline Grid EachSequence(const CuSequences& sequences, const CuGraph& graph) {
  return {sequences.count, graph.states, sequences.count};
}

inline void Enqueue(Launcher& gpu, const op::LeakyForwardBackward& op) {
  const int states = op.graph.states;
  gpu.Kernel("leaky_forward_backward", EachSequence(op.sequences, op.graph), op.out, op.posteriors,
             op.in, op.initial, op.graph, op.sequences,
             gpu.Scratch(0, op.sequences.frames + op.sequences.count, states + 1),
             gpu.Scratch(1, op.sequences.count, 2 * states + op.in.cols()), op.in.cols(), op.leak,
             op::kChainOutputLimit);
}
inline void Enqueue(Launcher& gpu, const op::ForwardBackward& op) {
  gpu.Kernel("forward_backward", EachSequence(op.sequences, op.graph), op.out, op.posteriors, op.in,
             op.final_weights, op.graph, op.sequences, op.layers, gpu.Scratch(0, 1, op.values),
             gpu.Scratch(1, 3, op.graph.states));
}
inline void Enqueue(Launcher& gpu, const op::AlphaBetaCheck& op) {
  gpu.Kernel("alpha_beta_check", EachRow(1, op.denominators.rows()), op.out, op.numerators,
             op.denominators, op.numerators.rows());
}
inline void Enqueue(Launcher& gpu, const op::ChainDerivative& op) {
  gpu.Kernel("chain_derivative", EachElement(op.out), op.out, op.numerator, op.in, op.weights,
             op.is_ok, op.keeps_l2, op.l2, op.out_of_range, op.xent, op::kChainOutputLimit);
}

}  // namespace jebena::gpu
