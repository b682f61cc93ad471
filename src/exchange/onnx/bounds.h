// For each node, an interval of times outside which it cannot be computed. It may have no ends.
#pragma once

#include <map>
#include <vector>

#include "exchange/onnx/grid.h"
#include "exchange/onnx/nodes.h"

namespace jebena::exporting {

class Bounds {
 public:
  // Each of `groups` is a node or a loop, and comes after those that it reads.
  Bounds(const Nodes& nodes, const std::vector<std::vector<int>>& groups,
         const std::map<int, Grid>& supplied);

  [[nodiscard]] const Grid& Of(int node) const { return bounds_[node]; }
  [[nodiscard]] Grid Of(const Descriptor& descriptor) const;

 private:
  [[nodiscard]] Grid FromSources(int node) const;

  const Nodes& nodes_;
  std::vector<Grid> bounds_;
};

}  // namespace jebena::exporting
