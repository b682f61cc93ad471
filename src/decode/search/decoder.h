// Viterbi beam search by token passing, with lattice generation. A path costs its graph costs
// minus its scores.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/options.h"
#include "decode/search/lazy-composition.h"
#include "decode/search/token-history.h"
#include "matrix/streamed-matrix.h"

namespace jebena {

struct SearchOptions {
  void Bind(Options& options);
  void Validate() const;

  float beam = 16;
  int max_active = std::numeric_limits<int>::max();
  int min_active = 200;
  float beam_delta = 0.5;
  float lattice_beam = 10;
  bool allow_partial = false;
};

class Decoder {
 public:
  // `graph` must outlive this object.
  Decoder(const SearchGraph& graph, const SearchOptions& options);
  Decoder(LazyComposition& graph, const SearchOptions& options) : Decoder(graph.graph(), options) {
    lazy_ = &graph;
  }

  // Takes every row of `scores`, which has a scaled log-likelihood for each frame and pdf. Gives
  // nothing if no path reaches a final state and none may be partial.
  std::optional<RawLattice> Decode(const StreamedMatrix& scores);

  // After Decode() has failed: throws an ItemError that says why.
  [[noreturn]] void ThrowNoPath(std::string_view advice) const;

  // The same, a frame at a time.
  void Begin();
  void Advance(std::span<const float> scores);
  std::optional<RawLattice> Finish();

  // Between those calls.
  [[nodiscard]] int frames() const { return Size(history_.frames()) - 1; }
  // The transition ids of the best path so far, for at most the last `count` frames.
  [[nodiscard]] std::vector<int> LatestIds(int count) const {
    return Latest(&Wfst::Arc::input, count);
  }
  [[nodiscard]] std::vector<int> WordsSoFar() const { return Latest(&Wfst::Arc::output, frames()); }
  // What the best path that may end here costs above the best of all.
  [[nodiscard]] float FinalRelativeCost() const;

 private:
  // The cutoff for the current tokens, and the adaptive beam for the next ones.
  struct Cutoff {
    SearchToken best;
    float cutoff;
    float beam;
  };

  // A token, and the range of arcs to expand it by.
  struct PendingArcs {
    int token;
    int first_arc;
    int end_arc;
  };

  [[nodiscard]] std::vector<int> Latest(int Wfst::Arc::*label, int frames) const;
  // Makes sure that it has its arcs, which may move those of all states.
  SearchGraph::State Expanded(int state);
  Cutoff GetCutoff(const std::vector<SearchToken>& tokens);
  // Returns the cutoff of the new frame.
  float ProcessEmitting(const std::vector<SearchToken>& tokens, std::span<const float> scores,
                        TokenHistory::Frame& frame);
  // Completes the frame.
  void ProcessNonemitting(float cutoff, TokenHistory::Frame& frame);
  // Finds or adds the state's token, and returns its previous cost.
  float AddLink(int state, Link link, std::vector<SearchToken>& tokens, std::vector<Link>& links);

  const SearchGraph& graph_;
  LazyComposition* lazy_ = nullptr;
  SearchOptions options_;
  TokenHistory history_;
  std::vector<int> token_of_state_;  // In the current frame.
  std::vector<PendingArcs> active_;
  std::vector<std::vector<PendingArcs>> unexpanded_;  // Tokens with epsilon arcs, by depth.
  std::vector<float> costs_;
};

}  // namespace jebena
