#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::ForwardBackward& op);
void Enqueue(Launcher& gpu, const op::LeakyForwardBackward& op);
void Enqueue(Launcher& gpu, const op::ChainForwardBackward& op);
void Enqueue(Launcher& gpu, const op::ChainDerivatives& op);

}  // namespace jebena::gpu
