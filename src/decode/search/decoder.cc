#include "decode/search/decoder.h"

#include <algorithm>

namespace jebena {
namespace {

constexpr int kNoToken = -1;
constexpr int kPruneInterval = 25;

void RequireUsable(std::span<const float> scores) {
  int unusable = 0;
  for (const float score : scores) unusable += score < kInfiniteCost ? 0 : 1;
  Require(unusable == 0,
          "the model gives a likelihood that is NaN or infinite; has training diverged, or is a "
          "prior 0?");
}

}  // namespace

void SearchOptions::Bind(Options& options) {
  options.Bind("beam", beam, "Drop paths that trail the best by this; larger is slower and safer");
  options.Bind("max-active", max_active, "Narrow the beam to keep at most this many states");
  options.Bind("min-active", min_active, "Widen the beam to keep at least this many states");
  options.Bind("beam-delta", beam_delta, "Added to a beam that those two have changed");
  options.Bind("lattice-beam", lattice_beam, "The lattice has the paths within this of the best");
  options.Bind("allow-partial", allow_partial,
               "If no path reaches a final state, take the paths as they are");
  for (const char* name : {"hash-ratio", "prune-interval", "memory-pool-tokens-block-size",
                           "memory-pool-links-block-size"}) {
    options.Ignore(name);
  }
}

void SearchOptions::Validate() const {
  Require(beam > 0, "--beam must be positive, found {}", beam);
  Require(beam_delta > 0, "--beam-delta must be positive, found {}", beam_delta);
  Require(lattice_beam >= 0, "--lattice-beam cannot be negative, found {}", lattice_beam);
  Require(max_active > 0, "--max-active must be positive, found {}", max_active);
  Require(min_active >= 0, "--min-active cannot be negative, found {}", min_active);
}

Decoder::Decoder(const SearchGraph& graph, const SearchOptions& options)
    : graph_(graph),
      options_(options),
      // Finite, so that dead ends are always pruned.
      history_(std::min(options.lattice_beam, std::numeric_limits<float>::max())),
      token_of_state_(graph.states().size(), kNoToken),
      unexpanded_(graph.max_depth() + 1) {}

std::optional<RawLattice> Decoder::Decode(const StreamedMatrix& scores) {
  for (Begin(); frames() < scores.rows;) {
    std::span<const float> rows = scores.next_rows();
    for (; !rows.empty(); rows = rows.subspan(scores.cols)) Advance(rows.first(scores.cols));
  }
  return Finish();
}

void Decoder::Begin() {
  if (lazy_ != nullptr) lazy_->LimitMemory();
  history_.Clear();
  TokenHistory::Frame& frame = history_.AddFrame();
  if (graph_.start() != Wfst::kNoState) {
    frame.tokens.push_back({graph_.start(), 0});
    token_of_state_[graph_.start()] = 0;
  }
  ProcessNonemitting(options_.beam, frame);
}

std::vector<int> Decoder::Latest(int Wfst::Arc::*label, int frames) const {
  std::vector<int> labels;
  for (const Wfst::Arc& arc : history_.LatestArcs(graph_, frames)) {
    if (arc.*label != kEpsilon) labels.push_back(arc.*label);
  }
  return labels;
}

float Decoder::FinalRelativeCost() const {
  float best = kInfiniteCost;
  float best_final = kInfiniteCost;
  for (const SearchToken& token : history_.frames().back().tokens) {
    best = std::min(best, token.cost);
    best_final = std::min(best_final, token.cost + graph_.final_costs()[token.state]);
  }
  return best_final == kInfiniteCost ? best_final : best_final - best;
}

inline SearchGraph::State Decoder::Expanded(int state) {
  if (!graph_.states()[state].has_its_arcs()) [[unlikely]] {
    lazy_->Expand(state);
    token_of_state_.resize(graph_.states().size(), kNoToken);
  }
  return graph_.states()[state];
}

void Decoder::ThrowNoPath(std::string_view advice) const {
  const int frames = this->frames();
  const std::optional<int> fewest = graph_.FewestFrames();
  if (!fewest) throw ItemError("the graph is empty");
  if (*fewest > frames) {
    throw ItemError(
        "the transcript is too long for the audio: its graph needs {} frames of the network's "
        "output, and there are {}",
        *fewest, frames);
  }
  throw ItemError("no path reached a final state in {} frames; {}", frames, advice);
}

void Decoder::Advance(std::span<const float> scores) {
  RequireUsable(scores);
  const int time = Size(history_.frames());
  if (time % kPruneInterval == 0) history_.Prune();
  TokenHistory::Frame& frame = history_.AddFrame();
  const std::vector<SearchToken>& tokens = history_.frames()[time - 1].tokens;
  if (!tokens.empty()) ProcessNonemitting(ProcessEmitting(tokens, scores, frame), frame);
}

std::optional<RawLattice> Decoder::Finish() {
  std::vector<float> final_costs;
  bool is_partial = true;
  for (const SearchToken& token : history_.frames().back().tokens) {
    is_partial &= final_costs.emplace_back(graph_.final_costs()[token.state]) == kInfiniteCost;
  }
  if (final_costs.empty() || (is_partial && !options_.allow_partial)) return std::nullopt;
  if (is_partial) final_costs.assign(final_costs.size(), 0);
  RawLattice raw = history_.Finish(graph_, final_costs);
  raw.is_partial = is_partial;
  return raw;
}

Decoder::Cutoff Decoder::GetCutoff(const std::vector<SearchToken>& tokens) {
  const SearchToken best = *std::ranges::min_element(tokens, {}, &SearchToken::cost);
  const float cutoff = best.cost + options_.beam;
  int active = 0;
  for (const SearchToken& token : tokens) active += token.cost <= cutoff ? 1 : 0;
  const int least = std::min(options_.min_active, options_.max_active);
  if (active > least && active <= options_.max_active) return {best, cutoff, options_.beam};

  const int rank = active > least ? options_.max_active : least;
  if (rank >= Size(tokens)) return {best, kInfiniteCost, kInfiniteCost};
  costs_.resize(tokens.size());
  for (size_t i = 0; i < tokens.size(); ++i) costs_[i] = tokens[i].cost;
  std::nth_element(costs_.begin(), costs_.begin() + rank, costs_.end());
  return {best, costs_[rank], costs_[rank] - best.cost + options_.beam_delta};
}

inline float Decoder::AddLink(int state, Link link, std::vector<SearchToken>& tokens,
                              std::vector<Link>& links) {
  int& token = token_of_state_[state];
  if (token == kNoToken) {
    token = Size(tokens);
    tokens.push_back({state, kInfiniteCost});
  }
  const float before = tokens[token].cost;
  if (link.cost - before <= options_.lattice_beam) {
    tokens[token].cost = std::min(before, link.cost);
    link.to = token;
    links.push_back(link);
  }
  return before;
}

float Decoder::ProcessEmitting(const std::vector<SearchToken>& tokens,
                               std::span<const float> scores, TokenHistory::Frame& frame) {
  const Cutoff pruning = GetCutoff(tokens);
  active_.clear();
  for (int from = 0; from < Size(tokens); ++from) {
    if (tokens[from].cost > pruning.cutoff) continue;
    const SearchGraph::State state = Expanded(tokens[from].state);
    active_.push_back({from, state.first_emitting, state.first_epsilon});
  }
  const std::span arcs(graph_.arcs());
  const std::span pdfs(graph_.pdfs());
  // The best token's arcs give a bound to start with. Costs count from that token, so that they
  // stay small and exact in a long recording.
  float cutoff = kInfiniteCost;
  const SearchGraph::State& best = graph_.states()[pruning.best.state];
  for (int arc = best.first_emitting; arc < best.first_epsilon; ++arc) {
    cutoff = std::min(cutoff, arcs[arc].cost - scores[pdfs[arcs[arc].input]] + pruning.beam);
  }
  frame.tokens.reserve(2 * tokens.size());
  for (int i = 0; i < Size(active_); ++i) {
    // The arcs of a large graph miss the cache.
    constexpr int kAhead = 8;
    if (i + kAhead < Size(active_)) __builtin_prefetch(arcs.data() + active_[i + kAhead].first_arc);
    const auto [from, first_arc, end_arc] = active_[i];
    const float start = tokens[from].cost - pruning.best.cost;
    for (int arc = first_arc; arc < end_arc; ++arc) {
      const float acoustic = -scores[pdfs[arcs[arc].input]];
      const float cost = start + (arcs[arc].cost + acoustic);
      if (cost >= cutoff) continue;
      cutoff = std::min(cutoff, cost + pruning.beam);
      AddLink(arcs[arc].to, {from, kNoToken, arc, cost, acoustic}, frame.tokens, frame.emitting);
    }
  }
  return cutoff;
}

// In the order of depth a token's cost is settled before it is used, so each is expanded once.
void Decoder::ProcessNonemitting(float cutoff, TokenHistory::Frame& frame) {
  const std::vector<Wfst::Arc>& arcs = graph_.arcs();
  const auto enqueue = [&](int token) {
    const SearchGraph::State state = Expanded(frame.tokens[token].state);
    if (state.first_epsilon == state.end) return;
    __builtin_prefetch(&arcs[state.first_epsilon]);
    unexpanded_[state.depth].push_back({token, state.first_epsilon, state.end});
  };
  for (int token = 0; token < Size(frame.tokens); ++token) {
    if (frame.tokens[token].cost < cutoff) enqueue(token);
  }
  for (std::vector<PendingArcs>& level : unexpanded_) {
    for (const auto [from, first_arc, end_arc] : level) {
      const float start = frame.tokens[from].cost;
      for (int arc = first_arc; arc < end_arc; ++arc) {
        const float cost = start + arcs[arc].cost;
        if (cost >= cutoff) continue;
        const int to = arcs[arc].to;
        const float before =
            AddLink(to, {from, kNoToken, arc, cost, 0}, frame.tokens, frame.epsilon);
        if (before >= cutoff) enqueue(token_of_state_[to]);
      }
    }
    level.clear();
  }
  for (const SearchToken& token : frame.tokens) token_of_state_[token.state] = kNoToken;
}

}  // namespace jebena
