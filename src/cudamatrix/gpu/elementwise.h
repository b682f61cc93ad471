// Maps operations/elementwise.h onto its kernels.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

inline void Enqueue(Launcher& gpu, const op::Fill& op) {
  gpu.Kernel("fill", EachElement(op.out), op.out, op.value, op.mode);
}
inline void Enqueue(Launcher& gpu, const op::Copy& op) {
  gpu.Kernel("scaled", EachElement(op.out), op.out, op.in, op.scale, WriteMode::kOverwrite);
}
inline void Enqueue(Launcher& gpu, const op::Add& op) {
  gpu.Kernel("scaled", EachElement(op.out), op.out, op.in, op.scale, WriteMode::kAccumulate);
}
inline void Enqueue(Launcher& gpu, const op::Transposed& op) {
  gpu.Kernel("transposed", EachElement(op.out), op.out, op.in);
}
inline void Enqueue(Launcher& gpu, const op::Exp& op) {
  gpu.Kernel("exponential", EachElement(op.out), op.out, op.in);
}
inline void Enqueue(Launcher& gpu, const op::Broadcast& op) {
  gpu.Kernel("broadcast", EachElement(op.out), op.out, op.row);
}
inline void Enqueue(Launcher& gpu, const op::MultiplyAdd& op) {
  gpu.Kernel("multiply_add", EachElement(op.out), op.out, op.in, op.factors, op.offsets,
             op.factors.rows(), op.factors.cols());
}
inline void Enqueue(Launcher& gpu, const op::ZeroRows& op) {
  gpu.Kernel("zero_rows", EachElement(op.out), op.out, op.valid);
}
inline void Enqueue(Launcher& gpu, const op::RandomMask& op) {
  gpu.Kernel("random_mask", EachElement(op.out), op.out, op.seed, op.threshold, op.base, op.slope);
}
inline void Enqueue(Launcher& gpu, const op::AddLowerTriangle& op) {
  gpu.Kernel("add_lower_triangle", EachElement(op.in), op.out, op.in);
}
inline void Enqueue(Launcher& gpu, const op::Unpack& op) {
  gpu.Kernel("unpack", EachElement(op.out), op.out, op.in);
}

}  // namespace jebena::gpu
