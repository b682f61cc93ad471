// Graphs as plain lists of their paths, which is the oracle of these tests.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/random.h"
#include "chain/examples/supervision.h"

namespace jebena {

using Labels = std::vector<int>;
using Paths = std::multimap<Labels, float>;

inline void AddPaths(const Wfst& graph, int state, int length, Labels& labels, float cost,
                     Paths& paths) {
  if (Size(labels) == length) {
    if (graph.states[state].is_final())
      paths.emplace(labels, cost + graph.states[state].final_cost);
    return;
  }
  for (const Wfst::Arc& arc : graph.states[state].arcs) {
    if (arc.cost == kInfiniteCost) continue;
    labels.push_back(arc.input);
    AddPaths(graph, arc.to, length, labels, cost + arc.cost, paths);
    labels.pop_back();
  }
}

// Every path of `length` arcs.
inline Paths PathsOf(const Wfst& graph, int length) {
  Paths paths;
  Labels labels;
  if (!graph.empty()) AddPaths(graph, graph.start, length, labels, 0, paths);
  return paths;
}

// The cheapest path of each sequence.
inline Paths Best(const Paths& paths) {
  Paths best;
  for (const auto& [labels, cost] : paths) {
    const auto found = best.find(labels);
    if (found == best.end()) {
      best.emplace(labels, cost);
    } else {
      found->second = std::min(found->second, cost);
    }
  }
  return best;
}

inline void ExpectSamePaths(const Paths& found, const Paths& expected) {
  std::vector<std::pair<Labels, float>> a(found.begin(), found.end());
  std::vector<std::pair<Labels, float>> b(expected.begin(), expected.end());
  std::sort(a.begin(), a.end());
  std::sort(b.begin(), b.end());
  ASSERT_EQ(a.size(), b.size());
  for (size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(a[i].first, b[i].first);
    ASSERT_NEAR(a[i].second, b[i].second, 1e-3);
  }
}

// Two states at each time but 0, with the labels 1 to 3. It is not deterministic.
inline Wfst RandomTimedGraph(int frames, Random& random) {
  Wfst graph{.start = 0, .states = std::vector<Wfst::State>(1 + 2 * frames)};
  for (int from = 0; from < Size(graph.states); ++from) {
    const int time = (from + 1) / 2;
    if (time == frames) graph.states[from].final_cost = random.Uniform();
    for (int arc = 0; time < frames && arc < 3; ++arc) {
      const int label = random.Integer(1, 3);
      graph.states[from].arcs.push_back({label, label, random.Uniform(), 2 * time + 1 + arc % 2});
    }
  }
  return graph;
}

}  // namespace jebena
