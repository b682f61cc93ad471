// Where the phones of an alignment begin and end. A phone ends with a transition into the last
// state of its HMM; if self-loops are reordered, the loops that follow belong to it too.
#pragma once

#include <span>
#include <vector>

#include "hmm/transition-model.h"

namespace jebena {

struct PhoneSegment {
  int phone = 0;
  int start = 0;
  int frames = 0;

  bool operator==(const PhoneSegment&) const = default;
};

enum class LoopOrder { kAfterForward, kBeforeForward };

struct FirstPhone {
  int phone = 0;
  int frames = 0;
  bool is_whole = false;  // It has reached its last state.
};

// These throw if an id is not the model's. For the second, `ids` is not empty.
std::vector<PhoneSegment> SplitToPhones(const TransitionModel& model, std::span<const int> ids);
FirstPhone FirstPhoneOf(const TransitionModel& model, std::span<const int> ids, LoopOrder order);

}  // namespace jebena
