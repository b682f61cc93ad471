// The components that pool over time: statistics, and global pooling.
#pragma once

#include "exchange/onnx/timeline.h"

namespace jebena::exporting {

// `input` has all frames of the windows that can exist, with the step of the windows.
Rows Pool(const Timeline& timeline, const Component& component, const TimeSeries& input,
          const TimeRange& times);

}  // namespace jebena::exporting
