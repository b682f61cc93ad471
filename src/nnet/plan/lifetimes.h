// When a plan's matrices are in use.
#pragma once

#include <algorithm>
#include <vector>

#include "nnet/plan/plan.h"

namespace jebena {

// In steps, both included.
struct Lifetime {
  [[nodiscard]] bool empty() const { return first < 0; }
  [[nodiscard]] bool Overlaps(const Lifetime& other) const {
    return first <= other.last && other.first <= last;
  }
  void Include(int step) {
    first = empty() ? step : std::min(first, step);
    last = std::max(last, step);
  }

  int first = -1;
  int last = -1;
};

inline std::vector<Lifetime> Lifetimes(const Plan& plan) {
  std::vector<Lifetime> lives(plan.matrices.size());
  for (int now = 0; now < Size(plan.steps); ++now) {
    ForEachView(plan.steps[now], [&](const View& view) { lives[view.matrix].Include(now); });
  }
  return lives;
}

// For each matrix, the steps that touch it, in order and each once.
inline std::vector<std::vector<int>> Touches(const Plan& plan) {
  std::vector<std::vector<int>> touches(plan.matrices.size());
  for (int now = 0; now < Size(plan.steps); ++now) {
    ForEachView(plan.steps[now], [&](const View& view) {
      std::vector<int>& steps = touches[view.matrix];
      if (steps.empty() || steps.back() != now) steps.push_back(now);
    });
  }
  return touches;
}

inline bool IsWhole(const Plan& plan, const View& view) {
  const PlanMatrix& matrix = plan.matrices[view.matrix];
  return view.slots == matrix.slots && view.cols == matrix.cols;
}

}  // namespace jebena
