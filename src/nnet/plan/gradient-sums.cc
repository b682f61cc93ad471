#include <algorithm>

#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

// Whether the backward steps take each of the gradient's rows once, and no others.
bool CoverSameRows(const Plan& plan, int vertex, const std::vector<step::Backward*>& steps,
                   const step::Gradient& gradient) {
  if (steps.empty()) return false;
  std::vector<int> balance(plan.layouts[vertex].size());
  const auto add = [&](const View& deriv, int amount) {
    for (int& slot : std::span(balance).subspan(deriv.first_slot, deriv.slots)) slot += amount;
  };
  for (const step::Backward* backward : steps) add(backward->out_deriv, 1);
  for (const step::Gradient::Call& call : gradient.calls) {
    if (call.vertex != vertex || call.out_deriv.matrix != steps.front()->out_deriv.matrix)
      return false;
    add(call.out_deriv, -1);
  }
  return std::ranges::count(balance, 0) == Size(balance);
}

}  // namespace

void SumGradientsBackward(const Dataflow& flow, Plan& plan) {
  for (auto step = plan.steps.begin(); step != plan.steps.end(); ++step) {
    auto* gradient = std::get_if<step::Gradient>(&step->action);
    if (gradient == nullptr || gradient->is_summed ||
        flow[step->vertex].component->GetTraits().gradient_sums == 0)
      continue;
    std::vector<step::Backward*> backward_steps;
    auto last = step;
    for (auto other = plan.steps.begin(); other != plan.steps.end(); ++other) {
      auto* backward = std::get_if<step::Backward>(&other->action);
      if (backward == nullptr || other->vertex != step->vertex) continue;
      backward_steps.push_back(backward);
      last = std::max(last, other);
    }
    if (!CoverSameRows(plan, step->vertex, backward_steps, *gradient)) continue;
    for (step::Backward* backward : backward_steps) backward->sums_gradient = true;
    gradient->is_summed = true;
    for (step::Gradient::Call& call : gradient->calls)
      call = {call.vertex, call.first_slot, call.slots};
    std::rotate(step, step + 1, last + 1);
    --step;  // Another has taken its place.
  }
}

}  // namespace jebena
