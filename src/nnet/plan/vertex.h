// What planning sees of a node: a vertex that owns one matrix, and its reads of other vertices.
// Offsets and dim-range nodes have become properties of reads, so they cost nothing; only a
// descriptor that does arithmetic is a vertex of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/integers.h"
#include "nnet/components/component.h"
#include "nnet/plan/slot-map.h"

namespace jebena {

// `cols` columns of `source`, from `source_col` on, go to the reader's from `reader_col` on.
struct Read {
  // Calls `visit(slot, tap)` for each slot in `times` that `reader` may read. Only a window has
  // more than tap 0.
  template <class Visit>
  void ForEachSlot(const Slot& reader, const Interval& times, const Visit& visit) const {
    const std::optional<Slot> slot = map(reader);
    if (!slot) return;
    if (!window) {
      if (times.Contains(slot->t)) visit(*slot, 0);
      return;
    }
    const int start = PoolsSequence() ? times.first : slot->t + window->first;
    const int last = PoolsSequence() ? times.last : std::min(slot->t + window->last, times.last);
    for (int tap = CeilDivide(std::max(times.first - start, 0), window->step);
         start + tap * window->step <= last; ++tap) {
      visit(Slot{slot->x, start + tap * window->step}, tap);
    }
  }

  // Calls `visit(slot)` for each slot that this read cannot do without.
  template <class Visit>
  void ForEachRequiredSlot(const Slot& reader, const Visit& visit) const {
    const std::optional<Slot> slot = map(reader);
    if (!slot || (window && !window->required)) return;
    const auto [first, last] = window ? *window->required : std::pair(0, 0);
    for (int offset = first; offset <= last; offset += window ? window->step : 1) {
      visit(Slot{slot->x, slot->t + offset});
    }
  }

  [[nodiscard]] bool PoolsSequence() const { return window && window->is_whole_sequence; }

  int source = 0;
  int source_col = 0;
  int reader_col = 0;
  int cols = 0;
  SlotMap map;
  std::optional<Window> window;  // Around the slot that `map` gives.
  float scale = 1;
  int time_offset = 0;          // The component's own part of `map`.
  bool is_conditional = false;  // Under IfDefined, Failover or Switch: not every row uses it.
  // A row may skip it although it exists, because of what other reads can or cannot give.
  bool depends_on_others = false;
};

// Says which reads a row uses, and when it can be computed.
struct Formula {
  enum class Kind {
    kRead,
    kAll,          // Append and Sum.
    kFirstOf,      // Failover, and Switch, whose arms each exist at their own times.
    kOptional,     // IfDefined.
    kPassthrough,  // A mask's states: masked becomes pass-through, with the value 0;
    kActive,       // pass-through becomes masked.
  };
  Kind kind = Kind::kAll;
  int read = 0;
  std::vector<Formula> operands;
};

struct Vertex {
  enum class Kind {
    kInput,
    kConstant,   // One slot, (0, 0), that holds `value`.
    kSum,        // The sum of its reads. Output nodes are of this kind.
    kComponent,  // Its reads lie side by side. It has more than one only if it takes tiles.
  };

  [[nodiscard]] bool IsTrained() const { return relative_rate != 0; }
  [[nodiscard]] bool TakesTiles() const {
    return component != nullptr && component->GetTraits().takes_tiles;
  }

  Kind kind = Kind::kSum;
  std::string name;
  int dim = 0;
  std::vector<Read> reads;
  Formula formula;
  float value = 0;
  const Component* component = nullptr;
  int sequence_stride = 0;  // As in its Traits.
  // Its learning rate over the one that the update applies, which for a member of a Composite is
  // the Composite's. 0 if it is not trained.
  float relative_rate = 0;
};

}  // namespace jebena
