// Beam search through a graph, frame by frame, with the best token for each state. A path costs
// its graph costs minus its scores.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/options.h"
#include "decode/search/history.h"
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
  std::optional<Trellis> Decode(const StreamedMatrix& scores);

  // For after that: skips the utterance with an ItemError that says why.
  [[noreturn]] void ThrowNoPath(std::string_view advice) const;

 private:
  // Which tokens go on, and how far a new one may trail the best.
  struct Limits {
    Token best;
    float cutoff;
    float beam;
  };

  // A token, and the arcs that it is to follow.
  struct Departure {
    int token;
    int first_arc;
    int end_arc;
  };

  void Advance(std::span<const float> scores);
  std::optional<Trellis> Finish();
  Limits LimitsOf(const std::vector<Token>& tokens);
  // Returns the cost that new tokens must stay under.
  float FollowEmitting(const std::vector<Token>& tokens, std::span<const float> scores,
                       History::Frame& frame);
  // Completes the frame.
  void FollowEpsilons(float cutoff, History::Frame& frame);
  // Returns what the state's token cost before.
  float Arrive(int state, Link link, std::vector<Token>& tokens, std::vector<Link>& links);

  const SearchGraph& graph_;
  SearchOptions options_;
  History history_;
  std::vector<int> token_of_state_;  // In the frame under way.
  std::vector<Departure> active_;
  std::vector<std::vector<Departure>> unexpanded_;  // Tokens with epsilon arcs, by depth.
  std::vector<float> costs_;
};

}  // namespace jebena
