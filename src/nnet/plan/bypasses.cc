#include <algorithm>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

// The derivative of a sum is copied down the bypass, and then to the batch-norm that is its other
// term. The first copy moves and the second goes, so the sum's derivative lives on meanwhile.
class BypassDelayer {
 public:
  BypassDelayer(const Dataflow& flow, Plan& plan)
      : flow_(flow),
        plan_(plan),
        touches_(Touches(plan)),
        is_dropped_(plan.steps.size()),
        moved_(plan.steps.size()) {}

  void Rewrite() {
    for (int now = 1; now + 1 < Size(plan_.steps); ++now) Consider(now);
    std::vector<Step> steps;
    for (int now = 0; now < Size(plan_.steps); ++now) {
      for (const int copy : moved_[now]) steps.push_back(plan_.steps[copy]);
      if (!is_dropped_[now]) steps.push_back(plan_.steps[now]);
    }
    plan_.steps = std::move(steps);
  }

 private:
  [[nodiscard]] const step::Copy* OverwritingCopy(int now) const {
    const auto* copy = std::get_if<step::Copy>(&plan_.steps[now].action);
    return copy != nullptr && copy->mode == WriteMode::kOverwrite ? copy : nullptr;
  }

  // The one step that reads what the copy at `now` writes, but for a zeroing that it can do
  // without.
  [[nodiscard]] step::Backward* BatchNormAfter(int now, const step::Copy& copy) const {
    const std::vector<int>& touches = touches_[copy.out.matrix];
    const bool is_zeroed =
        std::holds_alternative<step::ZeroPaddedRows>(plan_.steps[now + 1].action);
    if (Size(touches) != (is_zeroed ? 3 : 2) || touches[1] != now + 1) return nullptr;
    auto* backward = ActionAt<step::Backward>(flow_, plan_, touches.back(), FusionRole::kBatchNorm);
    const bool is_training = backward != nullptr && !backward->in.empty();
    return is_training && backward->out_deriv == copy.out ? backward : nullptr;
  }

  // `now` may be the second copy.
  void Consider(int now) {
    const step::Copy* down = OverwritingCopy(now - 1);
    const step::Copy* across = OverwritingCopy(now);
    if (down == nullptr || across == nullptr || across->scale != 1 || !IsWhole(plan_, across->in) ||
        !IsWhole(plan_, across->out) || down->in.matrix != across->in.matrix ||
        touches_[across->in.matrix].back() != now)
      return;
    step::Backward* batch_norm = BatchNormAfter(now, *across);

    // The bypass may come in several runs of rows. Nothing but zeros must join it before the GEMM.
    const std::vector<int>& touches = touches_[down->out.matrix];
    const auto end_of_runs = std::ranges::upper_bound(touches, now);
    const auto is_run = [&](int touch) {
      const step::Copy* copy = OverwritingCopy(touch);
      return copy != nullptr && copy->in.matrix == down->in.matrix &&
             touch >= now - (end_of_runs - touches.begin());
    };
    const auto next = std::find_if(end_of_runs, touches.end(), [&](int touch) {
      return !std::holds_alternative<step::Fill>(plan_.steps[touch].action);
    });
    if (batch_norm == nullptr || !std::all_of(touches.begin(), end_of_runs, is_run) ||
        next == touches.end() ||
        ActionAt<step::Backward>(flow_, plan_, *next, FusionRole::kGemm) == nullptr)
      return;

    batch_norm->out_deriv = across->in;
    moved_[*next].insert(moved_[*next].end(), touches.begin(), next);
    std::for_each(touches.begin(), next, [&](int touch) { is_dropped_[touch] = true; });
    const std::vector<int>& before = touches_[across->out.matrix];
    std::for_each(before.begin(), before.end() - 1, [&](int touch) { is_dropped_[touch] = true; });
  }

  const Dataflow& flow_;
  Plan& plan_;
  std::vector<std::vector<int>> touches_;
  // Per step.
  std::vector<bool> is_dropped_;
  std::vector<std::vector<int>> moved_;  // To just before it.
};

}  // namespace

void DelayBypasses(const Dataflow& flow, Plan& plan) { BypassDelayer(flow, plan).Rewrite(); }

}  // namespace jebena
