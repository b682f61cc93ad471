// The trials of the first-use check. Vendors' paths take part in all but the last, so their
// matrices are aligned as those paths demand.
#pragma once

#include "cudamatrix/device/trial.h"

namespace jebena {

// Three minibatches of a small classifier, forward and backward. They differ in their seeds and
// kernels, so a CUDA graph is captured, updated and replayed.
void TryTrainingStep(Trial& trial);
// The same, and GEMMs on matrices of bf16, with a result of either type.
void TryBfloat16(Trial& trial);

void TryConvolution(Trial& trial);
void TryRandomNumbers(Trial& trial);
// LF-MMI, whose graph forks.
void TryChain(Trial& trial);

// Its results are the same whichever mask is drawn.
void TryDropout(Trial& trial);
// The kernels that those leave out, once each: LSTMs, attention, pooling and the rest. A new kernel
// needs a place here, or a driver could get it wrong unnoticed; a test fails until it has one.
void TryOtherKernels(Trial& trial);

}  // namespace jebena
