#include "nnet/plan/plan.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

#include "base/overloaded.h"
#include "nnet/plan/arena.h"
#include "nnet/plan/loop-memory.h"
#include "nnet/plan/rewrites.h"
#include "nnet/plan/schedule.h"
#include "nnet/plan/storage.h"
#include "nnet/plan/verifier.h"

namespace jebena {

Plan MakePlan(const Dataflow& flow, const Rows& rows, const PlanOptions& options) {
  Plan plan{.layouts = ChooseLayouts(flow, rows)};
  Schedule schedule(flow, rows, options, plan);
  std::vector<std::vector<Tile>> inputs;
  const auto run = [&](std::string_view name, bool is_wanted, const auto& pass) {
    if (!is_wanted) return;
    pass(flow, plan);
    if (std::getenv("JEBENA_VERIFY_PLANS") == nullptr) return;
    if (const std::optional<std::string> fault = FindFault(flow, plan)) {
      throw std::logic_error(fmt::format("the plan is wrong after {}: {}", name, *fault));
    }
  };
  run("the forward pass", true, [&](auto&...) { inputs = ScheduleForward(schedule); });
  run("the backward pass", options.with_gradient,
      [&](auto&...) { ScheduleBackward(schedule, inputs); });
  run("fusion", options.fuse, [&](auto&...) { Fuse(flow, plan, options); });
  run("fusing ReLU into batch-norm", options.fuse && options.is_for_gpu, FuseReluIntoBatchNorm);
  run("delaying bypasses", options.fuse && options.is_for_gpu, DelayBypasses);
  const bool saves_memory = options.fuse && options.with_gradient && !options.is_for_gpu;
  run("keeping derivatives sparse", saves_memory,
      [&](auto&...) { KeepDerivativesSparse(flow, plan, options.sparse_derivs); });
  run("summing gradients backward", saves_memory, SumGradientsBackward);
  run("rematerialisation", saves_memory && !options.rematerializes, Rematerialize);
  run("keeping only checkpoints", options.rematerializes, KeepOnlyCheckpoints);
  run("storing in bf16", options.activations == ElementType::kBfloat16, StoreInBfloat16);
  run("rounding derivatives once",
      options.activations == ElementType::kBfloat16 && options.is_for_gpu, RoundDerivativesOnce);
  run("packing rows", options.is_for_gpu, PackRows);
  run("sharing memory in loops", options.fuse, ShareMemoryInLoops);
  run("placement", true, PlaceInArena);
  return plan;
}

std::vector<Tile> Clipped(const std::vector<Tile>& tiles, const SlotRange& slots) {
  std::vector<Tile> clipped;
  for (const Tile& tile : tiles) {
    const int begin = std::max(tile.first_slot, slots.first);
    const int end = std::min(tile.first_slot + tile.view.slots, slots.end());
    if (begin >= end) continue;
    clipped.push_back({tile.view.Slots(begin - tile.first_slot, end - begin), begin - slots.first,
                       tile.first_col, tile.mode});
  }
  return clipped;
}

void ChangeViews(Step& step, const std::function<void(View&)>& visit) {
  const auto one = Overloaded{[&](View& view) {
                                if (!view.empty()) visit(view);
                              },
                              [&](std::vector<Tile>& tiles) {
                                for (Tile& tile : tiles) visit(tile.view);
                              }};
  const auto all = [&](auto&... operands) { (one(operands), ...); };
  std::visit(Overloaded{[&](step::Caller& action) {
                          for (View& view : action.views) one(view);
                        },
                        [&](step::Fill& action) { one(action.out); },
                        [&](step::ZeroPaddedRows& action) { one(action.out); },
                        [&](step::Copy& action) { all(action.in, action.out); },
                        [&](step::GatherRows& action) { all(action.in, action.out); },
                        [&](step::Forward& action) { all(action.in, action.bypass, action.out); },
                        [&](step::Backward& action) {
                          all(action.in, action.out, action.out_deriv, action.in_deriv);
                        },
                        [&](step::Gradient& action) {
                          for (step::Gradient::Call& call : action.calls)
                            all(call.in, call.out, call.out_deriv);
                        }},
             step.action);
}

void ForEachView(const Step& step, const std::function<void(const View&)>& visit) {
  ChangeViews(const_cast<Step&>(step), std::cref(visit));
}

std::vector<View> ViewsOf(const Step& step) {
  std::vector<View> views;
  ForEachView(step, [&](const View& view) { views.push_back(view); });
  return views;
}

std::vector<std::string> DescribePlan(const Dataflow& flow, const Plan& plan) {
  constexpr std::array<std::string_view, std::variant_size_v<Step::Action>> kActions = {
      "caller", "fill", "copy", "gather", "zero padded rows", "forward", "backward", "gradient"};
  std::vector<std::string> lines;
  for (const Step& step : plan.steps) {
    std::string& line = lines.emplace_back(kActions.at(step.action.index()));
    if (!std::holds_alternative<step::Caller>(step.action))
      line += " for " + flow[step.vertex].name;
    if (const auto* forward = std::get_if<step::Forward>(&step.action);
        forward != nullptr && forward->rematerializes)
      line += " again";
    line += ':';
    for (const View& view : ViewsOf(step)) {
      line += fmt::format(" @{}[{}+{},{}+{}]", plan.matrices[view.matrix].offset, view.first_slot,
                          view.slots, view.first_col, view.cols);
    }
  }
  return lines;
}

}  // namespace jebena
