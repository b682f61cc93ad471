// When a plan's matrices are in use.
#pragma once

#include <vector>

#include "nnet/plan/plan.h"

namespace jebena {

// In steps, both included.
struct Lifetime {
  int first = -1;
  int last = -1;
};

inline std::vector<Lifetime> Lifetimes(const Plan& plan) {
  std::vector<Lifetime> lives(plan.matrices.size());
  for (int now = 0; now < Size(plan.steps); ++now) {
    ForEachView(plan.steps[now], [&](const View& view) {
      if (lives[view.matrix].first < 0) lives[view.matrix].first = now;
      lives[view.matrix].last = now;
    });
  }
  return lives;
}

inline bool IsWhole(const Plan& plan, const View& view) {
  const PlanMatrix& matrix = plan.matrices[view.matrix];
  return view.slots == matrix.slots && view.cols == matrix.cols;
}

}  // namespace jebena
