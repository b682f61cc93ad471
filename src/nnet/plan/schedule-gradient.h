#pragma once

#include <map>
#include <vector>

#include "nnet/plan/schedule.h"

namespace jebena {

// Gives each trained component one gradient step, with the rows of all the vertices that share it.
// It comes as soon as their derivatives are complete, so that those and the inputs can be freed.
class GradientScheduler {
 public:
  explicit GradientScheduler(Schedule& schedule);

  // The vertex's derivative must be complete.
  void Add(int vertex, const std::vector<Tile>& input);

 private:
  struct Pending {
    step::Gradient gradient;
    int vertices_left = 0;
  };

  Schedule& schedule_;
  std::map<const Component*, Pending> pending_;
};

}  // namespace jebena
