#include "chain/objective/device-graph.h"

#include <numeric>

namespace jebena {

ArcGroups GroupBy(int GraphArc::*key, int groups, std::span<const GraphArc> arcs) {
  ArcGroups grouped{std::vector<int>(groups + 1), std::vector<GraphArc>(arcs.size())};
  for (const GraphArc& arc : arcs) ++grouped.starts[arc.*key + 1];
  std::partial_sum(grouped.starts.begin(), grouped.starts.end(), grouped.starts.begin());
  std::vector<int> next = grouped.starts;
  for (const GraphArc& arc : arcs) grouped.arcs[next[arc.*key]++] = arc;
  return grouped;
}

DeviceGraph::DeviceGraph(Backend& backend) {
  for (int i = 0; i < 6; ++i) buffers_.emplace_back(backend, Access::kReadOnly);
}

CuGraph DeviceGraph::Assign(const GroupedGraph& graph) {
  auto buffer = buffers_.begin();
  const auto upload = [&](const ArcGroups& groups) {
    return CuArcGroups{(buffer++)->Assign(groups.starts), (buffer++)->Assign(groups.arcs)};
  };
  return {upload(graph.entering), upload(graph.leaving), upload(graph.emitting),
          graph.entering.size()};
}

}  // namespace jebena
