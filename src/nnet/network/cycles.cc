#include "nnet/network/cycles.h"

#include <algorithm>
#include <limits>

#include "base/integers.h"

namespace jebena {

// Tarjan's algorithm.
std::vector<std::vector<int>> StrongComponents(const Edges& sources) {
  constexpr int kNew = -1;
  constexpr int kDone = std::numeric_limits<int>::max();
  struct Visit {
    int node;
    int place;  // In `open`.
    int edges_left;
  };
  std::vector<int> lowest(sources.size(), kNew);  // The least place in `open` that a node reaches.
  std::vector<int> open;
  std::vector<Visit> path;
  std::vector<std::vector<int>> components;
  const auto enter = [&](int node) {
    lowest[node] = Size(open);
    path.push_back({node, Size(open), Size(sources[node])});
    open.push_back(node);
  };
  for (int root = 0; root < Size(sources); ++root) {
    if (lowest[root] == kNew) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.edges_left == 0) {
        if (lowest[visit.node] == visit.place) {
          components.emplace_back(open.rbegin(), open.rend() - visit.place);
          for (const int node : components.back()) lowest[node] = kDone;
          open.resize(visit.place);
        }
        path.pop_back();
      } else if (const int source = sources[visit.node][visit.edges_left - 1];
                 lowest[source] == kNew) {
        enter(source);
      } else {
        lowest[visit.node] = std::min(lowest[visit.node], lowest[source]);
        --visit.edges_left;
      }
    }
  }
  return components;
}

std::vector<int> FindCycle(const Edges& sources) {
  for (const std::vector<int>& members : StrongComponents(sources)) {
    std::vector<int> path = {members.back()};
    while (true) {
      const std::vector<int>& next = sources[path.back()];
      const auto inside =
          std::find_first_of(next.begin(), next.end(), members.begin(), members.end());
      if (inside == next.end()) break;  // A node by itself.
      const auto repeat = std::find(path.begin(), path.end(), *inside);
      if (repeat != path.end()) return {repeat, path.end()};
      path.push_back(*inside);
    }
  }
  return {};
}

}  // namespace jebena
