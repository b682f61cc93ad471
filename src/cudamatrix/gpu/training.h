// Maps operations/training.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::ScaleBy& op) {
  gpu.Kernel("scale_by", EachElement(op.out), op.out, op.in, op.factor, op.scale, op.mode);
}
inline void Enqueue(Launcher& gpu, const op::MaxChange& op) {
  gpu.Kernel("max_change_scales", EachRow(op.squares), op.out, op.times_clipped, op.squares,
             op.rates, op.limits, op.scale, op.limit, op.limit_scale);
}
inline void Enqueue(Launcher& gpu, const op::RestoreNorm& op) {
  gpu.Kernel("restore_norm", EachRow(1, op.moments.cols()), op.out, op.squares, op.moments,
             op.weights, op.moments.rows());
}
inline void Enqueue(Launcher& gpu, const op::SemiOrthogonalScale& op) {
  gpu.Kernel("semi_orthogonal_scale", EachRow(1, op.gram.cols()), op.out, op.gram);
}

}  // namespace jebena::gpu
