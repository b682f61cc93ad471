#include "decode/search/history.h"

#include <algorithm>
#include <numeric>

namespace jebena {
namespace {

using Frame = History::Frame;

// By how much the best path through the link trails. For a token's best link that is exactly the
// token's own lag, so rounding never cuts a path in two.
float LagOf(const Link& link, const std::vector<Token>& tokens, const std::vector<float>& lags) {
  return lags[link.to] + (link.cost - tokens[link.to].cost);
}

// The node of each token: frames in turn, and within each the deeper states later.
std::vector<std::vector<int>> NumberNodes(const std::vector<Frame>& frames,
                                          const SearchGraph& graph, int& count) {
  std::vector<std::vector<int>> nodes;
  std::vector<std::pair<int, int>> order;
  for (const Frame& frame : frames) {
    order.clear();
    for (const Token& token : frame.tokens) {
      order.emplace_back(graph.states()[token.state].depth, Size(order));
    }
    std::sort(order.begin(), order.end());
    nodes.emplace_back(order.size());
    for (const auto& [depth, token] : order) nodes.back()[token] = count++;
  }
  return nodes;
}

}  // namespace

Frame& History::AddFrame() {
  Frame& frame = frames_.emplace_back();
  for (std::vector<Link>* links : {&frame.emitting, &frame.epsilon}) {
    if (spare_.empty()) break;
    *links = std::move(spare_.back());
    spare_.pop_back();
    links->clear();
  }
  return frame;
}

void History::Clear() {
  frames_.clear();
  revisited_tokens_ = 0;
}

void History::Prune() {
  size_t new_tokens = 0;
  for (auto frame = frames_.rbegin(); frame != frames_.rend() && frame->lags.empty(); ++frame) {
    new_tokens += frame->tokens.size();
  }
  if (new_tokens < revisited_tokens_) return;
  constexpr float kTolerance = 0.1;  // Of the beam. It only delays some pruning.
  PruneBackward(std::vector<float>(frames_.back().tokens.size()), kTolerance * beam_);
}

void History::PruneBackward(std::vector<float> lags, float tolerance) {
  std::vector<int> new_numbers;
  revisited_tokens_ = 0;
  for (int time = Size(frames_) - 1; time >= 0; --time) {
    Frame& frame = frames_[time];
    for (auto link = frame.epsilon.rbegin(); link != frame.epsilon.rend(); ++link) {
      lags[link->from] = std::min(lags[link->from], LagOf(*link, frame.tokens, lags));
    }
    const bool is_new = frame.lags.empty() && !frame.tokens.empty();
    if (!is_new) revisited_tokens_ += frame.tokens.size();
    bool has_changed = is_new;
    std::vector<Token> tokens;
    std::vector<float> kept_lags;
    new_numbers.resize(lags.size());
    for (int token = 0; token < Size(lags); ++token) {
      has_changed = has_changed || lags[token] - frame.lags[token] > tolerance;
      if (lags[token] > beam_) continue;
      new_numbers[token] = Size(tokens);
      tokens.push_back(frame.tokens[token]);
      kept_lags.push_back(lags[token]);
    }

    std::vector<float> earlier_lags(time > 0 ? frames_[time - 1].tokens.size() : 0, kInfiniteCost);
    std::vector<Link> emitting;
    for (const Link& link : frame.emitting) {
      if (lags[link.to] > beam_) continue;
      const float lag = LagOf(link, frame.tokens, lags);
      if (lag > beam_) continue;
      earlier_lags[link.from] = std::min(earlier_lags[link.from], lag);
      emitting.emplace_back(link).to = new_numbers[link.to];
    }
    std::vector<Link> epsilon;
    for (const Link& link : frame.epsilon) {
      if (LagOf(link, frame.tokens, lags) > beam_) continue;
      epsilon.push_back({new_numbers[link.from], new_numbers[link.to], link.arc, link.cost, 0});
    }
    if (time + 1 < Size(frames_)) {
      for (Link& link : frames_[time + 1].emitting) link.from = new_numbers[link.from];
    }
    if (is_new) {
      spare_.push_back(std::move(frame.epsilon));
      spare_.push_back(std::move(frame.emitting));
    }
    frame = {std::move(tokens), std::move(emitting), std::move(epsilon), std::move(kept_lags)};
    if (!has_changed) return;
    lags = std::move(earlier_lags);
  }
}

Trellis History::Finish(const SearchGraph& graph, const std::vector<float>& final_costs) {
  std::vector<float> end_lags = final_costs;
  for (int token = 0; token < Size(end_lags); ++token) {
    end_lags[token] += frames_.back().tokens[token].cost;
  }
  const float best = *std::min_element(end_lags.begin(), end_lags.end());
  struct Exit {
    int state;
    float cost;
    float lag;
  };
  std::vector<Exit> exits;
  for (int token = 0; token < Size(end_lags); ++token) {
    end_lags[token] -= best;
    if (end_lags[token] > beam_) continue;
    exits.push_back({frames_.back().tokens[token].state, final_costs[token], end_lags[token]});
  }
  PruneBackward(std::move(end_lags), -kInfiniteCost);

  int last_node = 0;
  const std::vector<std::vector<int>> nodes = NumberNodes(frames_, graph, last_node);
  const auto for_each_arc = [&](auto visit) {
    for (int time = 0; time < Size(frames_); ++time) {
      const Frame& frame = frames_[time];
      const auto visit_link = [&](const Link& link, int from_time) {
        const Wfst::Arc& arc = graph.arcs()[link.arc];
        const float loss =
            LagOf(link, frame.tokens, frame.lags) - frames_[from_time].lags[link.from];
        visit(nodes[from_time][link.from],
              {arc.input, arc.output, arc.cost, link.acoustic, loss, nodes[time][link.to]});
      };
      for (const Link& link : frame.emitting) visit_link(link, time - 1);
      for (const Link& link : frame.epsilon) visit_link(link, time);
    }
    int token = 0;  // Pruning has kept their order.
    for (const Exit& exit : exits) {
      while (frames_.back().tokens[token].state != exit.state) ++token;
      const float loss = exit.lag - frames_.back().lags[token];
      visit(nodes.back()[token], {.graph = exit.cost, .loss = loss, .to = last_node});
    }
  };

  Trellis trellis{.first_arcs = std::vector<int>(last_node + 2), .frames = Size(frames_) - 1};
  std::vector<int>& firsts = trellis.first_arcs;
  for_each_arc([&](int from, const Trellis::Arc&) { ++firsts[from]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  trellis.arcs.resize(firsts.back());
  for_each_arc([&](int from, const Trellis::Arc& arc) { trellis.arcs[--firsts[from]] = arc; });
  return trellis;
}

}  // namespace jebena
