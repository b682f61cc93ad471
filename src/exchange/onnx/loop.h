// A recurrent loop, as one Scan over its times. The rows of a step are (1, batch, dim).
#pragma once

#include "exchange/onnx/schedule.h"
#include "exchange/onnx/timeline.h"

namespace jebena::exporting {

// Gives `timeline` the results of the stage.
void TranslateLoop(const Nodes& nodes, const Stage& stage, Timeline& timeline);

}  // namespace jebena::exporting
