#include "decode/lattice-paths.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace jebena {
namespace {

constexpr double kNoPath = kInfiniteCost;

Lattice ToLattice(LinearPath path) {
  Lattice lattice{.start = 0};
  for (Lattice::Arc& arc : path.arcs) {
    arc.to = lattice.AddState() + 1;
    lattice.states.back().arcs.push_back(std::move(arc));
  }
  lattice.states.push_back({.final_weight = std::move(path.final_weight)});
  return lattice;
}

}  // namespace

void PathScales::Bind(Options& options) {
  options.Bind("acoustic-scale", acoustic, "Of the acoustic costs");
  options.Bind("lm-scale", graph, "Of the graph costs");
}

void PathScales::SetInverseAcoustic(float inverse) {
  Require(acoustic == 1 || inverse == 1, "give --acoustic-scale or --inv-acoustic-scale, not both");
  acoustic /= inverse;
  Require(std::isfinite(acoustic) && std::isfinite(graph), "the scales must be finite");
}

void PathScales::RequireNonZero() const {
  Require(graph != 0 && acoustic != 0 && std::isfinite(graph + acoustic + word_penalty),
          "the scales must be finite, and cannot be 0");
}

std::vector<double> BackwardCosts(const Lattice& lattice, const PathScales& scales) {
  std::vector<double> costs(lattice.states.size(), kNoPath);
  std::vector<int> order = TopologicalOrder(lattice);
  std::reverse(order.begin(), order.end());
  for (const int from : order) {
    const Lattice::State& state = lattice.states[from];
    if (state.is_final()) costs[from] = scales.CostOf(*state.final_weight);
    for (const Lattice::Arc& arc : state.arcs) {
      if (arc.weight.cost() == kInfiniteCost) continue;
      costs[from] = std::min(costs[from], scales.CostOf(arc) + costs[arc.to]);
    }
  }
  return costs;
}

// A* with exact estimates. Of equal costs the newest path goes on, so ties do not multiply the
// work.
std::vector<Lattice> BestPaths(const Lattice& lattice, int count, const PathScales& scales) {
  struct Prefix {
    int previous;
    const Lattice::Arc* arc;  // Null at the start, and for a path that has ended.
    int state;
    double cost;  // Of the best whole path that begins so.
  };
  const std::vector<double> to_end = BackwardCosts(lattice, scales);
  if (lattice.empty() || to_end[lattice.start] == kNoPath)
    throw ItemError("the lattice has no path");

  std::vector<Prefix> prefixes;
  std::priority_queue<std::pair<double, int>> queue;
  const auto add = [&](const Prefix& prefix) {
    queue.emplace(-prefix.cost, Size(prefixes));
    prefixes.push_back(prefix);
  };
  add({-1, nullptr, lattice.start, to_end[lattice.start]});
  std::vector<Lattice> paths;
  while (!queue.empty() && Size(paths) < count) {
    const int number = queue.top().second;
    queue.pop();
    const Prefix prefix = prefixes[number];
    const Lattice::State& state = lattice.states[prefix.state];
    if (number > 0 && prefix.arc == nullptr) {
      LinearPath path{.final_weight = state.final_weight.value_or(Lattice::Weight())};
      for (int at = prefix.previous; at > 0; at = prefixes[at].previous) {
        path.arcs.push_back(*prefixes[at].arc);
      }
      std::reverse(path.arcs.begin(), path.arcs.end());
      paths.push_back(ToLattice(std::move(path)));
      continue;
    }
    const auto go_on = [&](const Lattice::Arc* arc, int to, double rest) {
      if (std::isfinite(rest)) add({number, arc, to, prefix.cost + (rest - to_end[prefix.state])});
    };
    for (const Lattice::Arc& arc : state.arcs)
      go_on(&arc, arc.to, scales.CostOf(arc) + to_end[arc.to]);
    if (state.is_final()) go_on(nullptr, prefix.state, scales.CostOf(*state.final_weight));
  }
  return paths;
}

Lattice RandomPath(const Lattice& lattice, Random& random) {
  const Lattice connected = Pruned(lattice, kNoPath);
  if (connected.empty()) throw ItemError("the lattice has no path");
  LinearPath path;
  for (const Lattice::State* state = &connected.states[connected.start];;) {
    const int64_t choice = random.Below(Size(state->arcs) + (state->is_final() ? 1 : 0));
    if (state->is_final() && choice == Size(state->arcs)) {
      path.final_weight.ids = state->final_weight->ids;
      return ToLattice(std::move(path));
    }
    const Lattice::Arc& arc = state->arcs[choice];
    path.arcs.push_back({arc.word, {.ids = arc.weight.ids}});
    state = &connected.states[arc.to];
  }
}

Lattice Pruned(Lattice lattice, double beam, const PathScales& scales) {
  const std::vector<double> to_end = BackwardCosts(lattice, scales);
  if (lattice.empty() || to_end[lattice.start] == kNoPath) return {};
  // Of the best path through each state, above the best of all. Along that path it is exactly 0.
  std::vector<double> extra_costs(to_end.size(), kNoPath);
  extra_costs[lattice.start] = 0;
  for (const int from : TopologicalOrder(lattice)) {
    Lattice::State& state = lattice.states[from];
    const auto extra_cost = [&](double rest) { return extra_costs[from] + (rest - to_end[from]); };
    const auto is_kept = [&](double extra) { return std::isfinite(extra) && extra <= beam; };
    if (state.is_final() && !is_kept(extra_cost(scales.CostOf(*state.final_weight)))) {
      state.final_weight.reset();
    }
    std::erase_if(state.arcs, [&](const Lattice::Arc& arc) {
      const double extra = extra_cost(scales.CostOf(arc) + to_end[arc.to]);
      if (!is_kept(extra)) return true;
      extra_costs[arc.to] = std::min(extra_costs[arc.to], extra);
      return false;
    });
  }
  return TopologicallySorted(std::move(lattice));
}

LinearPath LinearPath::Of(const Lattice& lattice) {
  LinearPath path;
  for (const int number : TopologicalOrder(lattice)) {
    const Lattice::State& state = lattice.states[number];
    if (Size(state.arcs) + (state.is_final() ? 1 : 0) != 1) break;
    if (state.is_final()) {
      path.final_weight = *state.final_weight;
      return path;
    }
    path.arcs.push_back(state.arcs.front());
  }
  throw ItemError("the lattice is not one path; see lattice-1best and lattice-to-nbest");
}

Lattice LinearPath::JoinedToWords() const {
  LinearPath path = *this;
  if (!final_weight.ids.empty()) {
    path.arcs.push_back({kEpsilon, std::exchange(path.final_weight, {})});
  }
  return Compacted(ToLattice(std::move(path)));
}

}  // namespace jebena
