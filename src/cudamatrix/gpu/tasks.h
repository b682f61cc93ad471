// Launches the operations that can be tasks: alone, or many of a kind at once.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::Map& op);
void Enqueue(Launcher& gpu, const op::RowSums& op);
void Enqueue(Launcher& gpu, const op::ColumnSums& op);
void Enqueue(Launcher& gpu, op::Gemm op);

// They must be of one kind, and independent. A GEMM must be in f32.
void EnqueueTasks(GpuBackend& backend, std::span<const op::Task> tasks);

// The same, but a lone task has a launch of its own kind, which needs no table.
void EnqueueOneOrMore(Launcher& gpu, std::span<const op::Task> tasks);

}  // namespace jebena::gpu
