// Maps operations/activation.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::Activate& op) {
  SpansRow(op.function) ? gpu.Kernel("softmax", EachRow(op.out), op.out, op.in,
                                     op.function == Activation::kLogSoftmax)
                        : gpu.Kernel("activate", EachElement(op.out), op.out, op.in, op.function);
}
inline void Enqueue(Launcher& gpu, const op::ActivateBackward& op) {
  SpansRow(op.function) ? gpu.Kernel("softmax_backward", EachRow(op.out), op.out, op.y, op.y_deriv,
                                     op.function == Activation::kLogSoftmax)
                        : gpu.Kernel("activate_backward", EachElement(op.out), op.out, op.y,
                                     op.y_deriv, op.repair, op.function);
}
inline void Enqueue(Launcher& gpu, const op::AddActivationSums& op) {
  gpu.SumColumns({op.out,
                  op.slopes,
                  WriteMode::kAccumulate,
                  ColumnTerms::kValuesAndSlopes,
                  op.y,
                  op.valid,
                  {},
                  op.function});
}
inline void Enqueue(Launcher& gpu, const op::SelfRepair& op) {
  gpu.Kernel("self_repair", EachRow(1, op.block_dim), op.out, op.repaired, op.slopes, op.count,
             op.out.cols() / op.block_dim, op.lower, op.upper, op.scale);
}

}  // namespace jebena::gpu
