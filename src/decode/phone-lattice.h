// Phone-aligns a lattice: its arcs then end at phone boundaries. The paths stay the same.
#pragma once

#include "decode/lattice.h"
#include "decode/phone-segments.h"

namespace jebena {

struct PhoneLatticeOptions {
  LoopOrder order = LoopOrder::kAfterForward;
  bool labels_are_phones = false;
  bool remove_epsilons = true;  // A phone without a label joins the next arc.
};

struct PhoneLattice {
  Lattice lattice;
  bool has_broken_phone = false;  // One ends before its last state, as in a partial decoding.
};

PhoneLattice AlignPhones(Lattice lattice, const TransitionModel& model,
                         const PhoneLatticeOptions& options);

}  // namespace jebena
