#include "chain/examples/initial-probabilities.h"

#include <cmath>
#include <numeric>

#include "base/error.h"

namespace jebena {
namespace {

struct Transition {
  int from;
  int to;
  double probability;
};

// Scaled so that those of a state sum to 1, together with its final probability.
std::vector<Transition> TransitionsOf(const Wfst& graph) {
  const auto probability = [](double cost) { return std::exp(-cost); };
  std::vector<Transition> transitions;
  for (int from = 0; from < Size(graph.states); ++from) {
    const Wfst::State& state = graph.states[from];
    double mass = probability(state.final_cost);
    for (const Wfst::Arc& arc : state.arcs) mass += probability(arc.cost);
    if (mass == 0) continue;
    for (const Wfst::Arc& arc : state.arcs) {
      transitions.push_back({from, arc.to, probability(arc.cost) / mass});
    }
  }
  return transitions;
}

}  // namespace

std::vector<float> InitialProbabilities(const Wfst& denominator) {
  constexpr int kSteps = 100;
  Require(!denominator.empty(), "the denominator graph is empty");
  const std::vector<Transition> transitions = TransitionsOf(denominator);
  std::vector<double> mean(denominator.states.size());
  std::vector<double> current(mean.size());
  current[denominator.start] = 1;
  for (int step = 0; step < kSteps; ++step) {
    const double total = std::reduce(current.begin(), current.end());
    Require(total > 0, "the denominator graph has no path of {} frames", step);
    std::vector<double> next(mean.size());
    for (size_t state = 0; state < mean.size(); ++state) {
      current[state] /= total;
      mean[state] += current[state] / kSteps;
    }
    for (const Transition& transition : transitions)
      next[transition.to] += current[transition.from] * transition.probability;
    current = std::move(next);
  }
  return {mean.begin(), mean.end()};
}

}  // namespace jebena
