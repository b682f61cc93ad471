// The supervision of an utterance from its phones and their times: every alignment in which each
// phone stays within a tolerance of those times.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "base/options.h"
#include "chain/examples/supervision.h"
#include "decode/lattice.h"
#include "hmm/transition-model.h"
#include "hmm/tree.h"

namespace jebena {

struct ProtoSupervision {
  // Frames from `first` up to `end`, at the rate of the input.
  struct Span {
    int phone;
    int first;
    int end;
  };

  // From pairs of a phone and its frames. Throws an ItemError if there are none.
  static ProtoSupervision FromAlignment(std::span<const std::pair<int, int>> lengths);
  // From a lattice with one phone per arc. It keeps the graph costs, times `lm_scale`, and pushes
  // them so that the best path costs 0. Throws an ItemError if it is no such lattice.
  static ProtoSupervision FromLattice(const Lattice& lattice, float lm_scale);

  Wfst graph;
  std::vector<Span> spans;
  int frames = 0;
};

struct SupervisionOptions {
  void Bind(Options& options);
  void Validate() const;

  int left_tolerance = 5;
  int right_tolerance = 5;
  int subsampling = 1;
  float lm_scale = 0;
  bool convert_to_pdfs = true;
};

// Throws an ItemError if no alignment fits.
Supervision MakeSupervision(const ProtoSupervision& phones, const Tree& tree,
                            const TransitionModel& model, const SupervisionOptions& options);

}  // namespace jebena
