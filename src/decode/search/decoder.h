// Viterbi beam search by token passing, with lattice generation. A path costs
// its graph costs minus its scores.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/options.h"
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

  // Takes every row of `scores`, which has a scaled log-likelihood for each frame and pdf. Gives
  // nothing if no path reaches a final state and none may be partial.
  std::optional<RawLattice> Decode(const StreamedMatrix& scores);

  // After Decode() has failed: throws an ItemError that says why.
  [[noreturn]] void ThrowNoPath(std::string_view advice) const;

 private:
  // The cutoff for the current tokens, and the adaptive beam for the next ones.
  struct Cutoff {
    Token best;
    float cutoff;
    float beam;
  };

  // A token, and the range of arcs to expand it by.
  struct PendingArcs {
    int token;
    int first_arc;
    int end_arc;
  };

  void Advance(std::span<const float> scores);
  std::optional<RawLattice> Finish();
  Cutoff GetCutoff(const std::vector<Token>& tokens);
  // Returns the cutoff of the new frame.
  float ProcessEmitting(const std::vector<Token>& tokens, std::span<const float> scores,
                        TokenHistory::Frame& frame);
  // Completes the frame.
  void ProcessNonemitting(float cutoff, TokenHistory::Frame& frame);
  // Finds or adds the state's token, and returns its previous cost.
  float AddLink(int state, Link link, std::vector<Token>& tokens, std::vector<Link>& links);

  const SearchGraph& graph_;
  SearchOptions options_;
  TokenHistory history_;
  std::vector<int> token_of_state_;  // In the current frame.
  std::vector<PendingArcs> active_;
  std::vector<std::vector<PendingArcs>> unexpanded_;  // Tokens with epsilon arcs, by depth.
  std::vector<float> costs_;
};

}  // namespace jebena
