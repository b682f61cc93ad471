// Moves the transition ids of a lattice between its arcs, so that each arc is one unit: a phone or
// a word. The paths stay the same. The result has a state for each state of the input together with
// what has been read up to there and not yet written.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "decode/lattice.h"

namespace jebena {

// What a path has read, and not yet written.
struct Unwritten {
  std::span<const int> ids;
  std::span<const int> words;
  bool is_last = false;  // The path has ended.
};

// An arc to write, which takes some of that.
struct Cut {
  int label = kEpsilon;
  int frames = 0;
  int words = 0;
  bool joins_next = false;  // In place of an arc of its own.
};

// Gives every way to go on, or nothing to read further first. A path without a way is dropped. It
// is not called where nothing is unwritten.
using Cutter = std::function<std::optional<std::vector<Cut>>(const Unwritten&)>;

// Throws an ItemError if the result would have more than `max_states`.
Lattice CutArcs(const Lattice& lattice, const Cutter& cutter,
                int max_states = std::numeric_limits<int>::max());

}  // namespace jebena
