#include "hmm/transition-costs.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"

namespace jebena {
namespace {

constexpr float kMaxCost = 100;

}  // namespace

void TransitionScales::Validate() const {
  for (const auto& [name, scale] :
       {std::pair("transition", transition), {"self-loop", self_loop}}) {
    Require(scale >= 0 && std::isfinite(scale), "--{}-scale must be 0 or more, found {}", name,
            scale);
  }
}

TransitionState::TransitionState(const TransitionModel& model, const TransitionModel::Tuple& tuple)
    : model_(model), first_id_(model.FirstId(tuple)) {
  const auto& transitions = model.StateOf(tuple).transitions;
  for (int place = 0; place < Size(transitions); ++place) {
    if (transitions[place].destination == tuple.state) loop_id_ = first_id_ + place;
  }
}

float TransitionState::Cost(int id) const {
  return model_.topology().IsCtc() ? 0 : std::min(-model_.log_probs()[id], kMaxCost);
}

float TransitionState::NonSelfLoopCost() const {
  if (loop_id_ == kNoLoop || model_.topology().IsCtc()) return 0;
  return std::min(-std::log(-std::expm1(-std::max(Cost(loop_id_), 0.0F))), kMaxCost);
}

Vector TransitionCosts(const TransitionModel& model, const TransitionScales& scales) {
  Vector costs = {0};
  for (int id = 1; id <= model.num_ids(); ++id) {
    const TransitionState tuple(model, model.TransitionOf(id).tuple);
    const float choice = id == tuple.loop_id() ? 0 : tuple.Cost(id) - tuple.NonSelfLoopCost();
    costs.push_back(scales.transition * choice + scales.self_loop * (tuple.Cost(id) - choice));
  }
  return costs;
}

}  // namespace jebena
