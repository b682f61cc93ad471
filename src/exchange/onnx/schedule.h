// The order of the nodes, and the times at which each is computed. Bounds on what can be computed
// go up from the inputs, and needs come down from the outputs, so that frame subsampling saves as
// much work as it does in a plan.
#pragma once

#include <map>
#include <vector>

#include "exchange/onnx/nodes.h"
#include "exchange/onnx/time-range.h"

namespace jebena::exporting {

// One node, or those of a recurrent loop.
struct Stage {
  std::vector<int> members;  // Each after those that it reads at its own time.
  TimeRange times;
  TimeRange pooled_times;  // Of the input of a node that pools.

  // Of a loop: the members that are read from outside, and the length of each member's
  // history, in steps of `times`.
  std::vector<int> results;
  std::map<int, int64_t> history;
  bool runs_backward = false;

  [[nodiscard]] bool IsLoop() const { return !history.empty(); }
};

using NodeTimes = std::map<int, TimeRange>;

// Each stage comes after those that it reads. The growth is a multiple of `growth_step`.
std::vector<Stage> ScheduleStages(const Nodes& nodes, const NodeTimes& supplied,
                                  const NodeTimes& wanted, int growth_step);

}  // namespace jebena::exporting
