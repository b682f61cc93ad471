#include "decode/phone-segments.h"

#include "base/integers.h"

namespace jebena {

PhoneSplitter::PhoneSplitter(const TransitionModel& model) {
  for (int id = 1; id <= model.num_ids(); ++id) {
    const TransitionModel::Transition& transition = model.TransitionOf(id);
    const TransitionModel::Tuple& tuple = model.tuples()[transition.tuple];
    roles_.push_back({tuple.phone, transition.tuple, transition.destination == tuple.state,
                      transition.destination == Size(model.topology().HmmOf(tuple.phone)) - 1});
  }
}

const PhoneSplitter::Role& PhoneSplitter::RoleOf(int id) const {
  Require(id >= 1 && id <= Size(roles_), "the model's transition ids go from 1 to {}, found {}",
          roles_.size(), id);
  return roles_[id - 1];
}

// The first self-loop with no forward transition of its own state on one side tells.
LoopOrder PhoneSplitter::OrderOf(std::span<const int> ids) const {
  for (int i = 0; i < Size(ids); ++i) {
    const Role& role = RoleOf(ids[i]);
    if (!role.is_loop) continue;
    if (i == 0 || RoleOf(ids[i - 1]).tuple != role.tuple) return LoopOrder::kBeforeForward;
    if (i + 1 == Size(ids) || RoleOf(ids[i + 1]).tuple != role.tuple) break;
  }
  return LoopOrder::kAfterForward;
}

PhoneSplitter::FirstPhone PhoneSplitter::First(std::span<const int> ids, LoopOrder order) const {
  FirstPhone first{.phone = RoleOf(ids[0]).phone};
  for (const int id : ids) {
    const Role& role = RoleOf(id);
    if (role.phone != first.phone) break;
    if (first.is_whole && !(role.is_loop && order == LoopOrder::kAfterForward)) break;
    first.is_whole = first.is_whole || role.is_exit;
    ++first.frames;
  }
  return first;
}

std::vector<PhoneSegment> PhoneSplitter::Split(std::span<const int> ids) const {
  const LoopOrder order = OrderOf(ids);
  std::vector<PhoneSegment> segments;
  for (int start = 0; start < Size(ids); start += segments.back().frames) {
    const FirstPhone first = First(ids.subspan(start), order);
    segments.push_back({first.phone, start, first.frames});
  }
  return segments;
}

}  // namespace jebena
