#pragma once

#include "cudamatrix/device/trial.h"

namespace jebena {

// Runs, once each, the kernels that TryTrainingStep leaves out: LF-MMI, recurrent cells, attention,
// pooling and the rest.
void TryOtherKernels(Trial& trial);

}  // namespace jebena
