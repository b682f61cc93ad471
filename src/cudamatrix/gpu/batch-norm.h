#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::BatchNormMoments& op);
void Enqueue(Launcher& gpu, const op::BatchNorm& op);
void Enqueue(Launcher& gpu, const op::BatchNormDerivMoments& op);
void Enqueue(Launcher& gpu, const op::BatchNormBackward& op);

}  // namespace jebena::gpu
