// The numerator graphs of LF-MMI, for one or more sequences of one length.
#pragma once

#include <vector>

#include "fst/wfst.h"
#include "io/codec.h"

namespace jebena {

struct Supervision {
  float weight = 1;
  int sequences = 1;
  int frames = 0;  // Of each sequence, at the rate of the output.
  int labels = 0;  // The number of pdfs.
  bool end_to_end = false;
  // Acceptors of pdf + 1, without epsilons, that start in state 0. End to end, each sequence has
  // its own, with loops. Otherwise there is one, whose paths go through the sequences one after
  // another and whose states are numbered in order of time.
  std::vector<Wfst> graphs;
  std::vector<int> alignment_pdfs;  // One path, for LDA statistics; or nothing.

  bool operator==(const Supervision&) const = default;
};

// For the graph of a supervision that is not end to end: how many arcs lead from the start to each
// state. Throws unless that is one number per state, which never falls.
std::vector<int> StateTimes(const Wfst& graph);

// Swaps the numbers of the start state and state 0.
void MakeStartFirst(Wfst& graph);

// Reading ensures all that is said above, and that weight, sequences and frames are positive.
template <>
struct Codec<Supervision> {
  static Supervision Read(Reader& reader);
  static void Write(Writer& writer, const Supervision& supervision);
};

}  // namespace jebena
