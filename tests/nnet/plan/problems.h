// What the tests of plans share.
#pragma once

#include "support/devices.h"
#include "support/networks.h"

namespace jebena {

inline Plan PlanFor(const Network& network, const Request& request) {
  const Dataflow flow(network);
  PlanCache plans({*SharedBackend("cpu")}, flow);
  plans.Prepare(request);
  return plans.current().plan();
}

// The rows of sequence `n`.
inline Problem Alone(const Problem& problem, int n) {
  const auto keep = [n](NodeIndexes& node, Matrix& values) {
    NodeIndexes kept{node.name};
    Vector rows;
    for (int row = 0; row < values.rows(); ++row) {
      if (node.indexes[row].n != n) continue;
      kept.indexes.push_back(node.indexes[row]);
      if (!node.mask.empty()) kept.mask.push_back(node.mask[row]);
      rows.insert(rows.end(), values.Row(row).begin(), values.Row(row).end());
    }
    node = kept;
    values = {Size(kept.indexes), values.cols(), rows};
  };
  Problem alone = problem;
  for (size_t i = 0; i < alone.inputs.size(); ++i) keep(alone.request.inputs[i], alone.inputs[i]);
  keep(alone.request.outputs.front(), alone.output_deriv);
  return alone;
}

}  // namespace jebena
