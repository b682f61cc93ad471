#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "nnet/plan/lifetimes.h"
#include "nnet/plan/rewrites.h"

namespace jebena {
namespace {

constexpr int kNone = -1;

// The steps of the forward pass that make one matrix.
struct Origin {
  Lifetime writes;        // Empty for an input, which the caller writes.
  int last_read = kNone;  // Within the forward pass.
  bool is_needed_backward = false;
};

std::vector<Origin> OriginsOf(const Plan& plan) {
  std::vector<Origin> origins(plan.matrices.size());
  for (int now = 0; now < Size(plan.steps); ++now) {
    const Step& step = plan.steps[now];
    const std::vector<View> views = ViewsOf(step);
    const bool is_backward = step.direction == Step::Direction::kBackward;
    for (const View& view : views) {
      Origin& origin = origins[view.matrix];
      origin.is_needed_backward |= is_backward;
      if (!is_backward) origin.last_read = now;
    }
    if (!is_backward && !std::holds_alternative<step::Caller>(step.action))
      origins[views.back().matrix].writes.Include(now);
  }
  for (const View& input : ViewsOf(plan.steps.front())) origins[input.matrix].writes = {};
  return origins;
}

// The first step of each segment. With B bytes of activations and c at a cut, segments of
// sqrt(B c) bytes need the least memory. Each is at least that, and ends where little crosses.
std::vector<int> ChooseCuts(const Dataflow& flow, const Plan& plan,
                            const std::vector<Origin>& origins) {
  const int end = std::ranges::max(origins, {}, &Origin::last_read).last_read;
  std::vector<int64_t> crossing(end + 1);
  std::vector<int64_t> stored(end + 1);
  std::vector<bool> is_cut_forbidden(end + 1);
  for (int m = 0; m < Size(origins); ++m) {
    const auto& [writes, last_read, is_needed_backward] = origins[m];
    if (writes.empty()) continue;
    if (is_needed_backward) stored[writes.first] += plan.matrices[m].Bytes();
    for (int now = writes.first + 1; now <= last_read; ++now) {
      crossing[now] += plan.matrices[m].Bytes();
      if (now <= writes.last) is_cut_forbidden[now] = true;
    }
  }
  std::vector<int> places;
  std::vector<int64_t> costs;
  for (int now = 2; now < end; ++now) {
    if (is_cut_forbidden[now] || flow.GroupOf(plan.steps[now].vertex).is_loop) continue;
    places.push_back(now);
    costs.push_back(crossing[now]);
  }
  std::vector<int> cuts = {1};  // Step 0 is the caller's.
  if (places.empty()) return cuts;
  std::ranges::sort(costs);
  const int64_t cheap = costs[costs.size() / 4];
  const auto bytes = [&](int first, int last) {
    return static_cast<double>(std::reduce(stored.begin() + first, stored.begin() + last));
  };
  const double wanted = std::sqrt(bytes(0, end) * static_cast<double>(cheap));
  for (const int place : places) {
    if (crossing[place] <= 2 * cheap && bytes(cuts.back(), place) >= wanted) cuts.push_back(place);
  }
  return cuts;
}

class Replayer {
 public:
  Replayer(const Dataflow& flow, Plan& plan)
      : plan_(plan),
        origins_(OriginsOf(plan)),
        cuts_(ChooseCuts(flow, plan, origins_)),
        segment_of_(plan.matrices.size(), kNone),
        copies_(cuts_.size()) {
    // The last segment's values are needed at once. Those that cross a cut are the checkpoints.
    for (int m = 0; m < Size(origins_); ++m) {
      if (origins_[m].writes.empty()) continue;
      const auto next = std::ranges::upper_bound(cuts_, origins_[m].writes.first);
      if (next != cuts_.end() && origins_[m].last_read < *next)
        segment_of_[m] = static_cast<int>(next - cuts_.begin()) - 1;
    }
  }

  void Rewrite() {
    for (Step step : plan_.steps) {
      if (step.direction == Step::Direction::kBackward)
        ChangeViews(step, [this](View& view) { UseCopy(view); });
      steps_.push_back(std::move(step));
    }
    plan_.steps = std::move(steps_);
  }

 private:
  void UseCopy(View& view) {
    const int segment = segment_of_[view.matrix];
    if (segment == kNone) return;
    if (copies_[segment].empty()) Replay(segment);
    view.matrix = copies_[segment].at(view.matrix);
  }

  void Replay(int segment) {
    std::map<int, int>& copies = copies_[segment];
    for (int now = cuts_[segment]; now < cuts_[segment + 1]; ++now) {
      Step again = plan_.steps[now];
      const int written = ViewsOf(again).back().matrix;
      if (origins_[written].writes.empty()) continue;
      if (copies.try_emplace(written, Size(plan_.matrices)).second)
        plan_.matrices.push_back(plan_.matrices[written]);
      ChangeViews(again, [&](View& view) {
        if (const auto copy = copies.find(view.matrix); copy != copies.end())
          view.matrix = copy->second;
      });
      std::visit(
          [](auto& action) {
            if constexpr (requires { action.rematerializes; }) action.rematerializes = true;
          },
          again.action);
      again.direction = Step::Direction::kBackward;
      steps_.push_back(std::move(again));
    }
  }

  Plan& plan_;
  std::vector<Origin> origins_;
  std::vector<int> cuts_;
  std::vector<int> segment_of_;             // Per matrix; kNone for those that stay.
  std::vector<std::map<int, int>> copies_;  // Per segment: the matrices of its second run.
  std::vector<Step> steps_;
};

}  // namespace

void KeepOnlyCheckpoints(const Dataflow& flow, Plan& plan) { Replayer(flow, plan).Rewrite(); }

}  // namespace jebena
