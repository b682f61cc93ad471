// How each kind of node becomes ONNX operators. Each section is the file that it names.
#pragma once

#include <functional>

#include "exchange/onnx/schedule.h"
#include "exchange/onnx/timeline.h"

namespace jebena::exporting {

// row-functions.cc: components whose output, in test mode, is a function of one row. It throws for
// any other. The row of a Tdnn is all its frames, spliced.
Value ApplyToRows(const Component& component, const Value& x);
// The output of a component that ignores its input.
Vector ConstantRow(const Component& component);

// tapped-nodes.cc: nodes that read their input at a few fixed offsets, which are all but inputs,
// constants and pooling. `read(offset)` gives the input descriptor, that many frames later.
Rows ApplyToTaps(const Nodes& nodes, int node, const std::function<Rows(int offset)>& read);

// pooling.cc: statistics and global pooling. `input` has all frames of the windows that can exist,
// with the step of the windows.
Rows Pool(const Timeline& timeline, const Component& component, const TimeSeries& input,
          const TimeRange& times);

// sequences.cc: components of whole sequences. `input` has all their frames.
Rows ApplyToSequence(const Component& component, const Rows& input);

// loop.cc: a recurrence, as one Scan whose steps are (1, batch, dim). `timeline` gets its results.
void TranslateLoop(const Nodes& nodes, const Stage& stage, Timeline& timeline);

}  // namespace jebena::exporting
