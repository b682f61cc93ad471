// Push-special. Let M hold the probabilities of the arcs, a final probability being an arc back to
// the start. If M v = m v, then scaling each arc by v[to] / v[from] makes the probabilities of
// every state sum to m. Any v keeps the cost of each path, so an inexact one does no harm.
#include <algorithm>
#include <cmath>

#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

constexpr int kMaxIterations = 300;
constexpr double kTolerance = 1e-4;
constexpr double kDamping = 0.2;  // Without it, the iteration circles on a periodic graph.
constexpr double kTiny = 1e-200;

std::vector<double> LeadingEigenvector(const Wfst& graph) {
  struct Element {
    int from;
    int to;
    double probability;
  };
  const int size = Size(graph.states);
  std::vector<Element> matrix;
  matrix.reserve(graph.NumArcs() + size);
  for (int from = 0; from < size; ++from) {
    const Wfst::State& state = graph.states[from];
    const auto add = [&](int to, double cost) {
      matrix.push_back({from, to, std::clamp(std::exp(-cost), kTiny, 1 / kTiny)});
    };
    for (const Wfst::Arc& arc : state.arcs) add(arc.to, arc.cost);
    if (state.is_final()) add(graph.start, state.final_cost);
  }

  std::vector<double> vector(size, 1);
  std::vector<double> product;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    product.assign(size, 0);
    for (const auto& [from, to, probability] : matrix) product[from] += probability * vector[to];
    const double largest = std::max(*std::max_element(product.begin(), product.end()), kTiny);
    double min_sum = HUGE_VAL;
    double max_sum = 0;
    for (int state = 0; state < size; ++state) {
      min_sum = std::min(min_sum, product[state] / vector[state]);
      max_sum = std::max(max_sum, product[state] / vector[state]);
      vector[state] = std::max(std::lerp(product[state] / largest, vector[state], kDamping), kTiny);
    }
    if (max_sum <= min_sum * (1 + kTolerance)) break;
  }
  return vector;
}

}  // namespace

Wfst PushSpecial(Wfst graph) {
  if (graph.empty()) return {};
  const std::vector<double> scales = LeadingEigenvector(graph);
  for (int from = 0; from < Size(graph.states); ++from) {
    const auto change = [&](int to) {
      return static_cast<float>(std::log(scales[from] / scales[to]));
    };
    Wfst::State& state = graph.states[from];
    for (Wfst::Arc& arc : state.arcs) arc.cost += change(arc.to);
    state.final_cost += change(graph.start);
  }
  return graph;
}

}  // namespace jebena
