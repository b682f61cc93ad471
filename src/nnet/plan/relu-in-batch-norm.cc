#include <algorithm>
#include <numeric>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

class ReluFuser {
 public:
  ReluFuser(const Dataflow& flow, Plan& plan)
      : flow_(flow),
        plan_(plan),
        touches_(Touches(plan)),
        aliases_(plan.matrices.size()),
        is_dropped_(plan.steps.size()) {
    std::iota(aliases_.begin(), aliases_.end(), 0);
  }

  void Rewrite() {
    for (int now = 0; now < Size(plan_.steps); ++now) Consider(now);
    std::vector<Step> steps;
    for (int now = 0; now < Size(plan_.steps); ++now) {
      if (is_dropped_[now]) continue;
      ChangeViews(steps.emplace_back(std::move(plan_.steps[now])),
                  [&](View& view) { view.matrix = aliases_[view.matrix]; });
    }
    plan_.steps = std::move(steps);
  }

 private:
  void Consider(int now) {
    const auto* relu = ActionAt<step::Forward>(flow_, plan_, now, FusionRole::kRelu);
    if (relu == nullptr) return;
    const View in = relu->in.front().view;
    const View out = relu->out;
    if (!IsWhole(plan_, in) || !IsWhole(plan_, out) || touches_[in.matrix].back() != now) return;
    const int then = ZeroesPaddedRows(plan_, now + 1, out) ? now + 2 : now + 1;
    auto* batch_norm = ActionAt<step::Forward>(flow_, plan_, then, FusionRole::kBatchNorm);
    const auto reads_it = [&](const Tile& tile) { return tile.view.matrix == out.matrix; };
    if (batch_norm == nullptr || batch_norm->in.front().view != out ||
        std::ranges::any_of(batch_norm->bypass, reads_it))
      return;

    // The ReLU's own backward pass needs only the signs, which its input has too.
    const int relu_vertex = plan_.steps[now].vertex;
    const int vertex = plan_.steps[then].vertex;
    const auto later = std::span(touches_[out.matrix]).subspan(then - now + 1);
    const auto is_their_backward = [&](int touch) {
      const Step& step = plan_.steps[touch];
      return std::holds_alternative<step::Backward>(step.action) &&
             (step.vertex == vertex || step.vertex == relu_vertex);
    };
    if (!std::ranges::all_of(later, is_their_backward)) return;

    batch_norm->relu = relu_vertex;
    for (const int touch : later)
      std::get<step::Backward>(plan_.steps[touch].action).input_needs_relu = true;
    aliases_[out.matrix] = in.matrix;
    is_dropped_[now] = true;
    // The ReLU has no valid row that its input lacks.
    if (then == now + 2 && ZeroesPaddedRows(plan_, now - 1, in)) is_dropped_[now - 1] = true;
  }

  const Dataflow& flow_;
  Plan& plan_;
  // Per matrix.
  std::vector<std::vector<int>> touches_;
  std::vector<int> aliases_;
  std::vector<bool> is_dropped_;  // Per step.
};

}  // namespace

void FuseReluIntoBatchNorm(const Dataflow& flow, Plan& plan) { ReluFuser(flow, plan).Rewrite(); }

}  // namespace jebena
