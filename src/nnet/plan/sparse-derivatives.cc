#include <algorithm>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

// The steps that touch a matrix, but for zeroing its padded rows.
std::vector<Step*> UsesOf(Plan& plan, int matrix) {
  std::vector<Step*> uses;
  const std::vector<std::vector<int>> touches = Touches(plan);
  for (const int now : touches[matrix]) {
    if (!std::holds_alternative<step::ZeroPaddedRows>(plan.steps[now].action))
      uses.push_back(&plan.steps[now]);
  }
  return uses;
}

// The caller writes the derivative, a copy takes it to the log-softmax, and nothing else adds to
// it.
void KeepSparse(const Dataflow& flow, Plan& plan, int output) {
  const View given = plan.derivs[output];
  if (given.empty()) return;
  const std::vector<Step*> uses = UsesOf(plan, given.matrix);
  const auto* copy = uses.size() == 2 ? std::get_if<step::Copy>(&uses[1]->action) : nullptr;
  if (copy == nullptr || copy->in != given || copy->scale != 1 || !IsWhole(plan, copy->out)) return;
  const View copied = copy->out;
  const std::vector<Step*> later = UsesOf(plan, copied.matrix);
  auto* backward = later.size() == 2 ? std::get_if<step::Backward>(&later[1]->action) : nullptr;
  if (backward == nullptr || backward->out_deriv != copied ||
      flow[later[1]->vertex].component->GetTraits().fusion != FusionRole::kLogSoftmax)
    return;

  backward->sparse_deriv = output;
  backward->out_deriv = backward->out;
  std::ranges::replace(std::get<step::Caller>(uses[0]->action).views, given, View());
  plan.derivs[output] = {};
  plan.sparse_derivs.push_back(output);
  std::erase_if(plan.steps, [&](const Step& step) {
    return std::ranges::any_of(ViewsOf(step), [&](const View& view) {
      return view.matrix == given.matrix || view.matrix == copied.matrix;
    });
  });
}

}  // namespace

void KeepDerivativesSparse(const Dataflow& flow, Plan& plan, std::span<const int> outputs) {
  for (const int output : outputs) KeepSparse(flow, plan, output);
}

}  // namespace jebena
