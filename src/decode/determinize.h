// Pruned lattice determinisation: each word sequence keeps the path of its best alignment.
#pragma once

#include "base/options.h"
#include "decode/raw-lattice.h"
#include "hmm/transition-model.h"

namespace jebena {

struct DeterminizeOptions {
  void Bind(Options& options);

  float delta = 1.0F / 1024;
  int max_bytes = 50'000'000;
};

struct Determinized {
  Lattice lattice;
  float beam;  // Less than what was asked for, if that would not fit into memory.
};

// Every word sequence within `beam` of the best is kept.
Determinized Determinize(const RawLattice& raw, float beam, const DeterminizeOptions& options);

// Likewise every sequence of words and phones, so that each pronunciation, with and without each
// optional silence, has a path. Arcs that start a phone and no word have no label.
Determinized DeterminizeByPhones(RawLattice raw, const TransitionModel& model, float beam,
                                 const DeterminizeOptions& options);

}  // namespace jebena
