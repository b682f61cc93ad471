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

class PhoneSplitter {
 public:
  struct FirstPhone {
    int phone = 0;
    int frames = 0;
    bool is_whole = false;  // It has reached its last state.
  };

  explicit PhoneSplitter(const TransitionModel& model);

  // These throw if an id is not the model's.
  [[nodiscard]] std::vector<PhoneSegment> Split(std::span<const int> ids) const;
  // `ids` is not empty.
  [[nodiscard]] FirstPhone First(std::span<const int> ids, LoopOrder order) const;

 private:
  struct Role {
    int phone;
    int tuple;
    bool is_loop;
    bool is_exit;
  };

  [[nodiscard]] const Role& RoleOf(int id) const;
  [[nodiscard]] LoopOrder OrderOf(std::span<const int> ids) const;

  std::vector<Role> roles_;
};

}  // namespace jebena
