// Checks what every pass of the planner must keep true.
#pragma once

#include <optional>
#include <string>

#include "nnet/plan/plan.h"

namespace jebena {

// The first fault: a view outside its matrix, shapes or types that disagree, a read of what no step
// has written, or, once there is an arena, two matrices that overlap while both are live.
std::optional<std::string> FindFault(const Dataflow& flow, const Plan& plan);

}  // namespace jebena
