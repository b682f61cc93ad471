// The words with the least expected edit distance to the paths of a lattice, with confidences and
// times. Xu, Povey, Mangu and Zhu, "Minimum Bayes Risk decoding and system combination based on a
// recursion for edit distance", 2011. Times mean something only in a word-aligned lattice.
#pragma once

#include <optional>
#include <vector>

#include "decode/lattice-paths.h"

namespace jebena {

struct MbrOptions {
  PathScales scales;
  bool improves_words = true;  // If false, the first hypothesis only gets its confidences.
  bool keeps_silence = false;  // The result has all slots, also those without a word.
};

// In frames.
struct TimeSpan {
  double begin = 0;
  double end = 0;
};

struct TimedWord {
  int word = kEpsilon;
  double confidence = 0;
  TimeSpan time;
};

// A word of the hypothesis, or a gap beside one.
struct WordSlot {
  std::vector<TimedWord> candidates;  // The likeliest first.
  TimeSpan time;
};

struct MbrResult {
  std::vector<TimedWord> words;
  std::vector<WordSlot> slots;
  double risk = 0;
};

// The first hypothesis is `words`, or else the best path. A lattice without a path is an ItemError.
MbrResult DecodeMbr(const Lattice& lattice, const MbrOptions& options,
                    const std::optional<std::vector<int>>& words = std::nullopt);

}  // namespace jebena
