// Which rows of a plan are valid. The others are padded, if their sequence does not need them, or
// masked. Lengths are data, so that one plan serves many: the device works the flags out from the
// sequences' lengths and each slot's least length. Only where that does not describe them, as with
// masks, are they uploaded whole.
#pragma once

#include <vector>

#include "nnet/components/pass.h"
#include "nnet/computer/shapes.h"
#include "nnet/plan/layout.h"

namespace jebena {

class RowFlags {
 public:
  explicit RowFlags(Backend& backend)
      : backend_(backend),
        flags_(backend),
        lengths_(backend, Access::kReadOnly),
        too_short_(backend, Access::kReadOnly) {}

  // The same layouts and number of sequences keep the same memory.
  void Set(const std::vector<Layout>& layouts, const Shapes& shapes);
  // Queues the device's part of that, which belongs to a forward pass's graph.
  void Expand() const { backend_.Run(expansion_); }

  [[nodiscard]] ValidRows Of(int vertex, int first_slot, int slots) const;
  // Of these slots, how many are left without those at the end that no sequence needs; at least 1.
  [[nodiscard]] int SlotsInUse(int vertex, int first_slot, int slots) const;

 private:
  Backend& backend_;
  int sequences_ = 0;
  // The slots of all vertices count as one list. It is empty if the sequences have one shape.
  std::vector<int> first_slots_;       // Per vertex, and for the end.
  std::vector<int64_t> valid_before_;  // Per slot, and for the end.
  GrowingBuffer flags_;                // A row per slot, and a column per sequence.
  CuMatrix lengths_;
  CuMatrix too_short_;
  op::Map expansion_ = op::Fill({});
};

}  // namespace jebena
