// The GEMMs of a TDNN, each as one call of the library. A GEMM per tile would pass over the wide
// side of the layer once for each, so the time offsets are dealt with on its narrow side:
//
// - A narrow x is *spliced*: its tiles are copied side by side.
// - A wide x is multiplied as it is, by the weights of all taps *stacked* one below another. The
//   narrow results are then shifted and added, or the narrow derivative is spread out beforehand.
//
// The same copies round the operands to bf16, if any activation is stored in that.
#pragma once

#include "cudamatrix/gpu/launcher.h"

namespace jebena::gpu {

void Enqueue(Launcher& gpu, const op::TdnnGemm& op);
void Enqueue(Launcher& gpu, const op::TdnnGemmBackward& op);
void Enqueue(Launcher& gpu, const op::TdnnGemmGradient& op);
void Enqueue(Launcher& gpu, const op::OuterProducts& op);

}  // namespace jebena::gpu
