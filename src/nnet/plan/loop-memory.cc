#include "nnet/plan/loop-memory.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "nnet/plan/lifetimes.h"

namespace jebena {
namespace {

struct Touch {
  int step;
  View* view;
};

// Some slots that lie together because a view spans them.
struct Segment {
  SlotRange slots;
  Lifetime life;
};

class LoopMemory {
 public:
  LoopMemory(const Dataflow& flow, Plan& plan)
      : flow_(flow), plan_(plan), touches_(plan.matrices.size()), is_pinned_(plan.matrices.size()) {
    for (int now = 0; now < Size(plan.steps); ++now) {
      const bool is_caller = std::holds_alternative<step::Caller>(plan.steps[now].action);
      ChangeViews(plan.steps[now], [&](View& view) {
        touches_[view.matrix].push_back({now, &view});
        if (is_caller) is_pinned_[view.matrix] = true;
      });
    }
  }

  void NestCopies() {
    std::set<std::tuple<int, int, int>> tried;
    for (const Step& step : plan_.steps) {
      const auto* copy = std::get_if<step::Copy>(&step.action);
      if (copy == nullptr || !IsInLoop(step) || copy->in.first_slot != copy->out.first_slot)
        continue;
      const bool is_outward = copy->in.cols == plan_.matrices[copy->in.matrix].cols;
      const View inner = is_outward ? copy->in : copy->out;
      const View outer = is_outward ? copy->out : copy->in;
      if (!tried.emplace(inner.matrix, outer.matrix, outer.first_col).second) continue;
      if (CanNest(inner, outer)) Nest(inner.matrix, outer);
    }
  }

  void NestDerivatives() {
    std::set<int> tried;
    for (const Step& step : plan_.steps) {
      const auto* backward = std::get_if<step::Backward>(&step.action);
      if (backward == nullptr || !backward->sums_gradient || !tried.insert(step.vertex).second)
        continue;
      const View inner = backward->in_deriv.front().view;
      const View outer = backward->in.front().view;
      if (inner.first_slot == outer.first_slot && CanNest(inner, outer)) Nest(inner.matrix, outer);
    }
  }

  void FoldSlots() {
    for (int matrix = 0; matrix < Size(touches_); ++matrix) {
      if (is_pinned_[matrix] || touches_[matrix].empty()) continue;
      if (std::ranges::all_of(touches_[matrix], [&](const Touch& touch) {
            return IsInLoop(plan_.steps[touch.step]);
          })) {
        Fold(matrix);
      }
    }
  }

 private:
  [[nodiscard]] bool IsInLoop(const Step& step) const { return flow_.GroupOf(step.vertex).is_loop; }

  // Of each slot, within the columns of `part`.
  [[nodiscard]] std::vector<Lifetime> SlotLives(const View& part) const {
    std::vector<Lifetime> lives(plan_.matrices[part.matrix].slots);
    for (const auto& [now, view] : touches_[part.matrix]) {
      if (view->first_col >= part.first_col + part.cols ||
          part.first_col >= view->first_col + view->cols) {
        continue;
      }
      for (Lifetime& life : std::span(lives).subspan(view->first_slot, view->slots)) {
        life.Include(now);
      }
    }
    return lives;
  }

  // Whether the step can turn `inner` into its place in `outer` in place, or the other way.
  [[nodiscard]] bool IsHandover(int now, const View& inner, const View& outer) const {
    const auto turns = [&](const View& from, const View& to) {
      const auto is = [&](const View& operand, const View& part) {
        return operand == View{part.matrix, from.first_slot, from.slots, part.first_col, part.cols};
      };
      return (is(from, inner) && is(to, outer)) || (is(from, outer) && is(to, inner));
    };
    const Step::Action& action = plan_.steps[now].action;
    if (const auto* copy = std::get_if<step::Copy>(&action)) return turns(copy->in, copy->out);
    const auto* backward = std::get_if<step::Backward>(&action);
    return backward != nullptr && backward->sums_gradient &&
           turns(backward->in.front().view, backward->in_deriv.front().view);
  }

  // In each slot, the one must be done with before the other begins, or be handed over to it.
  [[nodiscard]] bool CanNest(const View& inner, const View& outer) const {
    const PlanMatrix& shape = plan_.matrices[inner.matrix];
    if (inner.matrix == outer.matrix || is_pinned_[inner.matrix] || is_pinned_[outer.matrix] ||
        inner.cols != shape.cols || shape.slots != plan_.matrices[outer.matrix].slots) {
      return false;
    }
    const std::vector<Lifetime> inner_lives = SlotLives(inner);
    const std::vector<Lifetime> outer_lives = SlotLives(outer);
    return std::equal(
        inner_lives.begin(), inner_lives.end(), outer_lives.begin(),
        [&](const Lifetime& a, const Lifetime& b) {
          const int meeting = std::max(a.first, b.first);
          return a.empty() || b.empty() || !a.Overlaps(b) ||
                 (meeting == std::min(a.last, b.last) && IsHandover(meeting, inner, outer));
        });
  }

  // The copies stay, and cost nothing once source and destination are the same.
  void Nest(int inner, const View& outer) {
    for (const Touch& touch : std::exchange(touches_[inner], {})) {
      touch.view->matrix = outer.matrix;
      touch.view->first_col += outer.first_col;
      touches_[outer.matrix].push_back(touch);
    }
  }

  [[nodiscard]] std::vector<Segment> SegmentsOf(int matrix) const {
    std::vector<Touch> touches = touches_[matrix];
    std::ranges::sort(touches, {}, [](const Touch& touch) { return touch.view->first_slot; });
    std::vector<Segment> segments;
    for (const auto& [now, view] : touches) {
      if (segments.empty() || view->first_slot >= segments.back().slots.end()) {
        segments.push_back({{view->first_slot, 0}});
      }
      auto& [slots, life] = segments.back();
      slots.count = std::max(slots.count, view->first_slot + view->slots - slots.first);
      life.Include(now);
    }
    return segments;
  }

  // Each segment, in the order of first use, takes the lowest place that is free.
  void Fold(int matrix) {
    std::vector<Segment> segments = SegmentsOf(matrix);
    std::ranges::stable_sort(segments, {}, [](const Segment& one) { return one.life.first; });
    std::vector<int> busy_until;  // Per place.
    std::vector<int> shifts(plan_.matrices[matrix].slots);
    for (const auto& [slots, life] : segments) {
      constexpr int kMostTried = 64;  // Or slots that all live on would take quadratic time.
      int place = std::max(0, Size(busy_until) - kMostTried);
      for (int at = place; at < std::min(place + slots.count, Size(busy_until)); ++at) {
        if (busy_until[at] >= life.first) place = at + 1;
      }
      busy_until.resize(std::max(Size(busy_until), place + slots.count));
      std::fill_n(&busy_until[place], slots.count, life.last);
      std::fill_n(&shifts[slots.first], slots.count, place - slots.first);
    }
    plan_.matrices[matrix].slots = Size(busy_until);
    for (const auto& [now, view] : touches_[matrix]) view->shift = shifts[view->first_slot];
  }

  const Dataflow& flow_;
  Plan& plan_;
  // Per matrix.
  std::vector<std::vector<Touch>> touches_;
  std::vector<bool> is_pinned_;  // The caller must find it where it is.
};

}  // namespace

void ShareMemoryInLoops(const Dataflow& flow, Plan& plan) {
  if (!flow.HasLoop()) return;
  LoopMemory memory(flow, plan);
  memory.NestCopies();
  memory.NestDerivatives();
  memory.FoldSlots();
}

}  // namespace jebena
