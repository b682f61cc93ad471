// For each node, an interval of times outside which it cannot be computed. It may have no ends.
#pragma once

#include <map>
#include <vector>

#include "exchange/onnx/nodes.h"
#include "exchange/onnx/time-range.h"

namespace jebena::exporting {

class Bounds {
 public:
  // Each of `groups` is a node or a loop, and comes after those that it reads.
  Bounds(const Nodes& nodes, const std::vector<std::vector<int>>& groups,
         const std::map<int, TimeRange>& supplied);

  [[nodiscard]] const TimeRange& Of(int node) const { return bounds_[node]; }
  [[nodiscard]] TimeRange Of(const Descriptor& descriptor) const;

 private:
  [[nodiscard]] TimeRange FromSources(int node) const;

  const Nodes& nodes_;
  std::vector<TimeRange> bounds_;
};

}  // namespace jebena::exporting
