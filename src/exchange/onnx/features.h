// Feature extraction as ONNX operators.
#pragma once

#include <optional>

#include "exchange/onnx/onnx-graph.h"
#include "feat/feature-extractor.h"
#include "feat/transform/sliding-cmvn.h"

namespace jebena::exporting {

struct FrontEndOptions {
  FeatureOptions features;
  std::optional<SlidingCmvnOptions> cmvn;
};

// From (batch, samples) between -1 and 1 to (batch, frames, dim). In place of dither, each bin gets
// the power that dither would add on average. Throws for options that recipes do not use.
Value FeaturesOf(const Value& samples, const FrontEndOptions& options);

}  // namespace jebena::exporting
