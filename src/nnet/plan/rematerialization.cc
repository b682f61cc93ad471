#include <algorithm>
#include <map>
#include <utility>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

// A value with a bypass needs the one below it first. So some are kept, or all would come back at
// once.
constexpr int kLongestChain = 3;

class Rematerializer {
 public:
  Rematerializer(const Dataflow& flow, Plan& plan)
      : flow_(flow),
        plan_(plan),
        lives_(Lifetimes(plan)),
        needed_again_(plan.matrices.size(), kNever),
        writers_(plan.matrices.size()) {
    for (int now = Size(plan.steps) - 1; now >= 0; --now) {
      const Step& step = plan.steps[now];
      if (step.direction == Step::Direction::kBackward) {
        for (const View& view : ViewsOf(step)) needed_again_[view.matrix] = now;
      } else {
        for (const View& view : WrittenForward(step)) ++writers_[view.matrix];
      }
    }
  }

  void Rewrite() {
    for (int now = 0; now < Size(plan_.steps); ++now) {
      Step step = plan_.steps[now];
      step.direction == Step::Direction::kForward ? Consider(now) : UseRecomputed(step);
      steps_.push_back(std::move(step));
    }
    plan_.steps = std::move(steps_);
  }

 private:
  static constexpr int kNever = -1;

  struct Dropped {
    std::vector<Step> steps;  // That make it.
    int chain;
    std::optional<int> recomputed;  // The matrix that holds it again.
  };

  // The caller counts as a writer, since its matrices must stay where they are.
  static std::vector<View> WrittenForward(const Step& step) {
    std::vector<View> views = ViewsOf(step);
    if (!std::holds_alternative<step::Caller>(step.action))
      views.erase(views.begin(), views.end() - 1);
    return views;
  }

  void Consider(int now) {
    const Step& step = plan_.steps[now];
    const auto* forward = ActionAt<step::Forward>(flow_, plan_, now, FusionRole::kBatchNorm);
    if (forward == nullptr) return;
    const int matrix = forward->out.matrix;
    if (!IsWhole(plan_, forward->out) || needed_again_[matrix] == kNever) return;

    Dropped dropped{{step}, 1};
    std::get<step::Forward>(dropped.steps[0].action).rematerializes = true;
    if (ZeroesPaddedRows(plan_, now + 1, forward->out))
      dropped.steps.push_back(plan_.steps[now + 1]);
    if (writers_[matrix] != Size(dropped.steps)) return;
    for (const View& view : ViewsOf(step)) {
      if (view.matrix == matrix) continue;
      if (lives_[view.matrix].last < needed_again_[matrix]) return;
      const auto source = dropped_.find(view.matrix);
      if (source != dropped_.end())
        dropped.chain = std::max(dropped.chain, source->second.chain + 1);
    }
    if (dropped.chain <= kLongestChain) dropped_.emplace(matrix, std::move(dropped));
  }

  // Points the step to the recomputed copies of what was dropped, and makes those that it is the
  // first to need.
  void UseRecomputed(Step& step) {       // NOLINT(misc-no-recursion)
    ChangeViews(step, [&](View& view) {  // NOLINT(misc-no-recursion)
      const auto found = dropped_.find(view.matrix);
      if (found == dropped_.end()) return;
      Dropped& dropped = found->second;
      if (!dropped.recomputed) {
        dropped.recomputed = Size(plan_.matrices);
        plan_.matrices.push_back(plan_.matrices[view.matrix]);
        for (Step again : dropped.steps) {
          again.direction = Step::Direction::kBackward;
          UseRecomputed(again);
          steps_.push_back(std::move(again));
        }
      }
      view.matrix = *dropped.recomputed;
    });
  }

  const Dataflow& flow_;
  Plan& plan_;
  // Per matrix.
  std::vector<Lifetime> lives_;
  std::vector<int> needed_again_;  // The first backward step that touches it.
  std::vector<int> writers_;
  std::map<int, Dropped> dropped_;
  std::vector<Step> steps_;
};

}  // namespace

void Rematerialize(const Dataflow& flow, Plan& plan) { Rematerializer(flow, plan).Rewrite(); }

}  // namespace jebena
