// Each frame's tokens, and the links into them. Pruning drops what lies on no path within the
// lattice beam, so memory grows with the lattice and not with the search.
#pragma once

#include <vector>

#include "decode/raw-lattice.h"
#include "decode/search/search-graph.h"

namespace jebena {

struct SearchToken {
  int state;
  float cost;  // Of the best path to it, less an offset that its frame shares.
};

struct Link {
  int from;  // A token of the frame before, or for an epsilon arc one of the same frame.
  int to;
  int arc;
  float cost;  // Of `to`, through this link.
  float acoustic;
};

class TokenHistory {
 public:
  struct Frame {
    std::vector<SearchToken> tokens;
    std::vector<Link> emitting;
    std::vector<Link> epsilon;  // By the depth of their sources.
    // Per token, once it has been pruned: the best cost through it, less the best of all.
    std::vector<float> extra_costs;
  };

  explicit TokenHistory(float beam) : beam_(beam) {}

  // An empty frame at the end. Frame 0 precedes the first row of scores.
  Frame& AddFrame();
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  void Clear();

  // During the search, when any token of the last frame may still win. Where paths stay apart for
  // long, pruning goes far back. It then waits until there are as many new tokens as it last had to
  // revisit, which keeps its time linear in the length of the utterance.
  void Prune();

  // Those of the best path to the last frame, for at most `count` frames before that.
  [[nodiscard]] std::vector<Wfst::Arc> LatestArcs(const SearchGraph& graph, int count) const;

  // `final_costs` has one per token of the last frame, and not all are infinite.
  RawLattice Finish(const SearchGraph& graph, const std::vector<float>& final_costs);

 private:
  // Goes back from the last frame, whose tokens have `extra_costs`. It stops at a frame where no
  // extra cost has grown by more than `tolerance`.
  void PruneBackward(std::vector<float> extra_costs, float tolerance);

  float beam_;
  std::vector<Frame> frames_;
  size_t revisited_tokens_ = 0;           // By the last pruning.
  std::vector<std::vector<Link>> spare_;  // Large buffers, for new frames to fill.
};

}  // namespace jebena
