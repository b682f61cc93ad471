// The graph of a transcript that need not match its audio. Between any two words there may be a
// *gap*, whose frames may hold anything. Within a gap, words may be passed over; one without a
// pronunciation must be.
//
// Its size is linear in the words, and no chain of epsilons is long.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "decode/search/search-graph.h"
#include "hmm/tree.h"

namespace jebena {

struct SpokenWord {
  std::string text;
  std::vector<std::vector<int>> pronunciations;
};

struct TranscriptGraph {
  // What the output labels stand for. Every phone has one, which may come before its frames.
  struct Label {
    enum class Kind { kSilence, kPhone, kGap, kPassedWord };

    static Label From(int number);
    [[nodiscard]] int ToNumber() const;

    Kind kind;
    int word = 0;  // Its place in the transcript; of several that are passed, the last.
  };

  // The frames of a gap have the input label after the model's last, and its scores the column
  // after the model's last.
  static SearchGraph Compile(std::span<const SpokenWord> words, int silence, const Tree& tree,
                             const TransitionModel& model);
  static int GapId(const TransitionModel& model) { return model.num_ids() + 1; }
};

}  // namespace jebena
