#include "decode/phone-segments.h"

#include "base/integers.h"

namespace jebena {
namespace {

// Decided by the first self-loop that has no transition of its own state on one side.
LoopOrder OrderOf(const TransitionModel& model, std::span<const int> ids) {
  for (int i = 0; i < Size(ids); ++i) {
    const TransitionModel::Transition& loop = model.TransitionOf(ids[i]);
    if (!loop.is_self_loop) continue;
    if (i == 0 || model.TransitionOf(ids[i - 1]).tuple != loop.tuple)
      return LoopOrder::kBeforeForward;
    if (i + 1 == Size(ids) || model.TransitionOf(ids[i + 1]).tuple != loop.tuple) break;
  }
  return LoopOrder::kAfterForward;
}

}  // namespace

FirstPhone FirstPhoneOf(const TransitionModel& model, std::span<const int> ids, LoopOrder order) {
  FirstPhone first{.phone = model.TupleOf(ids[0]).phone};
  for (const int id : ids) {
    const TransitionModel::Transition& transition = model.TransitionOf(id);
    if (model.TupleOf(id).phone != first.phone) break;
    if (first.is_whole && !(transition.is_self_loop && order == LoopOrder::kAfterForward)) break;
    first.is_whole = first.is_whole || transition.is_final;
    ++first.frames;
  }
  return first;
}

std::vector<PhoneSegment> SplitToPhones(const TransitionModel& model, std::span<const int> ids) {
  const LoopOrder order = OrderOf(model, ids);
  std::vector<PhoneSegment> segments;
  for (int start = 0; start < Size(ids); start += segments.back().frames) {
    const FirstPhone first = FirstPhoneOf(model, ids.subspan(start), order);
    segments.push_back({first.phone, start, first.frames});
  }
  return segments;
}

}  // namespace jebena
