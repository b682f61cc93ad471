#include "nnet/plan/storage.h"

#include "base/overloaded.h"

namespace jebena {
namespace {

bool TakesBfloat16(const Dataflow& flow, const Step& step) {
  const auto outside_loops = [&](const auto&) { return !flow.GroupOf(step.vertex).is_loop; };
  const auto by_traits = [&](const auto& action) {
    return outside_loops(action) && flow[step.vertex].component->GetTraits().takes_bfloat16;
  };
  return std::visit(
      Overloaded{[](const step::Caller&) { return false; },
                 [](const step::GatherRows&) { return false; },
                 [&](const step::Forward& action) { return by_traits(action); },
                 [&](const step::Backward& action) { return by_traits(action); },
                 [&](const step::Gradient& action) { return by_traits(action); }, outside_loops},
      step.action);
}

bool GivesBfloat16(const Dataflow& flow, const Step& step, const View& view) {
  const auto* backward = std::get_if<step::Backward>(&step.action);
  return backward != nullptr && view == backward->in_deriv.front().view &&
         !flow.GroupOf(step.vertex).is_loop &&
         flow[step.vertex].component->GetTraits().gives_bfloat16;
}

}  // namespace

bool AllowsBfloat16(const Dataflow& flow, const Step& step, const View& view) {
  return TakesBfloat16(flow, step) || GivesBfloat16(flow, step, view);
}

void StoreInBfloat16(const Dataflow& flow, Plan& plan) {
  std::vector<int> floats;
  std::vector<std::vector<int>> copies(plan.matrices.size());
  for (const Step& step : plan.steps) {
    ForEachView(step, [&](const View& view) {
      if (!AllowsBfloat16(flow, step, view)) floats.push_back(view.matrix);
    });
    if (const auto* copy = std::get_if<step::Copy>(&step.action)) {
      copies[copy->in.matrix].push_back(copy->out.matrix);
      copies[copy->out.matrix].push_back(copy->in.matrix);
    }
  }
  for (PlanMatrix& matrix : plan.matrices) matrix.type = ElementType::kBfloat16;
  // Both ends of a copy keep one type, so that they can share their memory.
  while (!floats.empty()) {
    const int matrix = floats.back();
    floats.pop_back();
    plan.matrices[matrix].type = ElementType::kFloat32;
    std::ranges::copy(std::exchange(copies[matrix], {}), std::back_inserter(floats));
  }
  for (PlanMatrix& matrix : plan.matrices) {
    if (matrix.type == ElementType::kBfloat16)
      matrix.stride = 2 * PaddedStride(CeilDivide(matrix.cols, 2));
  }
}

void RoundDerivativesOnce(const Dataflow& flow, Plan& plan) {
  const auto is_bfloat16 = [&](const View& view) {
    return plan.matrices[view.matrix].type == ElementType::kBfloat16;
  };
  std::vector<Step> steps;
  View exact;
  View rounded;
  for (Step& step : plan.steps) {
    auto* gradient = std::get_if<step::Gradient>(&step.action);
    auto* backward = std::get_if<step::Backward>(&step.action);
    if (gradient != nullptr && TakesBfloat16(flow, step)) {
      step::Gradient::Call& call = gradient->calls.front();
      if (!call.in.empty() && is_bfloat16(call.in.front().view) && !is_bfloat16(call.out_deriv)) {
        exact = call.out_deriv;
        rounded = call.out_deriv = {Size(plan.matrices), 0, exact.slots, 0, exact.cols};
        plan.matrices.push_back({exact.slots, exact.cols, ElementType::kBfloat16});
        steps.push_back(
            {step.vertex, step.direction, step::Copy{rounded, exact, 1, WriteMode::kOverwrite}});
      }
    } else if (backward != nullptr && backward->out_deriv == exact) {
      backward->out_deriv = rounded;
    }
    steps.push_back(std::move(step));
  }
  plan.steps = std::move(steps);
}

void PackRows(const Dataflow& /*flow*/, Plan& plan) {
  constexpr int kAlignment = 8;  // 16 bytes of bf16.
  for (PlanMatrix& matrix : plan.matrices)
    matrix.stride = std::min(matrix.stride, RoundUp(matrix.cols, kAlignment));
}

}  // namespace jebena
