#include "nnet/plan/plan.h"

#include <array>

#include "base/overloaded.h"
#include "nnet/plan/arena.h"
#include "nnet/plan/fusion.h"
#include "nnet/plan/loop-memory.h"
#include "nnet/plan/schedule.h"

namespace jebena {

Plan MakePlan(const Dataflow& flow, const Rows& rows, const PlanOptions& options) {
  Plan plan{.layouts = ChooseLayouts(flow, rows)};
  Schedule schedule(flow, rows, options, plan);
  const std::vector<std::vector<Tile>> inputs = ScheduleForward(schedule);
  if (options.with_gradient) ScheduleBackward(schedule, inputs);
  if (options.fuse) Fuse(flow, plan);
  if (options.fuse && options.with_gradient) Rematerialize(flow, plan);
  if (options.fuse) ShareMemoryInLoops(flow, plan);
  PlaceInArena(flow, plan);
  return plan;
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
        forward != nullptr && forward->repeats)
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
