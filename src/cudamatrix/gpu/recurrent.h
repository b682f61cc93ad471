// Maps operations/recurrent.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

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

inline void Enqueue(Launcher& gpu, const op::Gru& op) {
  gpu.Kernel("gru", EachElement(op.z), op.out, op.z, op.a, op.c_prev);
}
inline void Enqueue(Launcher& gpu, const op::GruBackward& op) {
  gpu.Kernel("gru_backward", EachElement(op.out), op.out, op.z_deriv, op.c_prev_deriv, op.z,
             op.c_prev, op.h, op.y_deriv, op.repair);
}

inline void Enqueue(Launcher& gpu, const op::ClampMagnitudes& op) {
  gpu.Kernel("clamp_magnitudes", EachElement(op.out), op.out, op.in, op.least, op.most);
}
inline void Enqueue(Launcher& gpu, const op::ClipRows& op) {
  const op::Boundaries& at = op.boundaries;
  gpu.Kernel("clip_rows", EachRow(op.out), op.out, op.in, op.kinds, op.scale, op.clip_above,
             op.zero_above, at.sequences, at.first_t, at.t_step, at.interval, at.width);
  gpu.Kernel("count_kinds", EachRow(op::ClipRows::kKinds, op.in.rows()), op.counts[0], op.counts[1],
             op.counts[2], op.counts[3], op.kinds, op.valid);
}
inline void Enqueue(Launcher& gpu, const op::ClippingRepair& op) {
  gpu.Kernel("clipping_repair", EachRow(1, op.dots.rows()), op.out, op.repairs, op.dots, op.clipped,
             op.seen, op.threshold, op.scale);
}

}  // namespace jebena::gpu
