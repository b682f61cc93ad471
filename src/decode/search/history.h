// The past of a search: each frame's tokens, and the links by which they were reached. Pruning
// drops what lies on no path within a beam, so memory follows the size of the lattice and not
// that of the search.
#pragma once

#include <vector>

#include "decode/search/search-graph.h"
#include "decode/search/trellis.h"

namespace jebena {

struct Token {
  int state;
  float cost;  // Of the best path to it, less an offset that its frame shares.
};

struct Link {
  int from;  // A token of the frame before, or for an epsilon arc one of the same frame.
  int to;
  int arc;
  float cost;  // What `to` would cost this way.
  float acoustic;
};

class History {
 public:
  struct Frame {
    std::vector<Token> tokens;
    std::vector<Link> emitting;
    std::vector<Link> epsilon;  // By the depth of their sources.
    // Per token, once it has been pruned: by how much the best path through it trails.
    std::vector<float> lags;
  };

  explicit History(float beam) : beam_(beam) {}

  // An empty frame at the end. Frame 0 comes before the first sound.
  Frame& AddFrame();
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  void Clear();

  // For while the search goes on, when any token of the last frame may still win. Where paths
  // stay apart for long, pruning goes far back. It then waits until there are as many new tokens as
  // it last had to revisit, which keeps its time linear in the length of the utterance.
  void Prune();

  // `final_costs` has one per token of the last frame, and not all are infinite.
  Trellis Finish(const SearchGraph& graph, const std::vector<float>& final_costs);

 private:
  // Goes back from the last frame, whose tokens have `lags`. It stops at a frame where no lag has
  // grown by more than `tolerance`.
  void PruneBackward(std::vector<float> lags, float tolerance);

  float beam_;
  std::vector<Frame> frames_;
  size_t revisited_tokens_ = 0;           // By the last pruning.
  std::vector<std::vector<Link>> spare_;  // Large buffers, for new frames to fill.
};

}  // namespace jebena
