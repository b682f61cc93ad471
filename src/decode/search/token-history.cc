#include "decode/search/token-history.h"

#include <algorithm>
#include <numeric>

namespace jebena {
namespace {

using Frame = TokenHistory::Frame;

// For a token's best link this is exactly the token's own extra cost, so rounding cuts no path.
float ExtraCostOf(const Link& link, const std::vector<SearchToken>& tokens,
                  const std::vector<float>& extra_costs) {
  return extra_costs[link.to] + (link.cost - tokens[link.to].cost);
}

// The lattice state of each token, in topological order: by frame, then by epsilon depth.
std::vector<std::vector<int>> NumberStates(const std::vector<Frame>& frames,
                                           const SearchGraph& graph, int& count) {
  std::vector<std::vector<int>> states;
  std::vector<std::pair<int, int>> order;
  for (const Frame& frame : frames) {
    order.clear();
    for (const SearchToken& token : frame.tokens) {
      order.emplace_back(graph.states()[token.state].depth, Size(order));
    }
    std::sort(order.begin(), order.end());
    states.emplace_back(order.size());
    for (const auto& [depth, token] : order) states.back()[token] = count++;
  }
  return states;
}

}  // namespace

Frame& TokenHistory::AddFrame() {
  Frame& frame = frames_.emplace_back();
  for (std::vector<Link>* links : {&frame.emitting, &frame.epsilon}) {
    if (spare_.empty()) break;
    *links = std::move(spare_.back());
    spare_.pop_back();
    links->clear();
  }
  return frame;
}

void TokenHistory::Clear() {
  frames_.clear();
  revisited_tokens_ = 0;
}

void TokenHistory::Prune() {
  size_t new_tokens = 0;
  for (auto frame = frames_.rbegin(); frame != frames_.rend() && frame->extra_costs.empty();
       ++frame) {
    new_tokens += frame->tokens.size();
  }
  if (new_tokens < revisited_tokens_) return;
  constexpr float kTolerance = 0.1;  // Of the beam. It only delays some pruning.
  PruneBackward(std::vector<float>(frames_.back().tokens.size()), kTolerance * beam_);
}

void TokenHistory::PruneBackward(std::vector<float> extra_costs, float tolerance) {
  std::vector<int> new_numbers;
  revisited_tokens_ = 0;
  for (int time = Size(frames_) - 1; time >= 0; --time) {
    Frame& frame = frames_[time];
    for (auto link = frame.epsilon.rbegin(); link != frame.epsilon.rend(); ++link) {
      extra_costs[link->from] =
          std::min(extra_costs[link->from], ExtraCostOf(*link, frame.tokens, extra_costs));
    }
    const bool is_new = frame.extra_costs.empty() && !frame.tokens.empty();
    if (!is_new) revisited_tokens_ += frame.tokens.size();
    bool has_changed = is_new;
    std::vector<SearchToken> tokens;
    std::vector<float> kept_extra_costs;
    new_numbers.resize(extra_costs.size());
    for (int token = 0; token < Size(extra_costs); ++token) {
      has_changed = has_changed || extra_costs[token] - frame.extra_costs[token] > tolerance;
      if (extra_costs[token] > beam_) continue;
      new_numbers[token] = Size(tokens);
      tokens.push_back(frame.tokens[token]);
      kept_extra_costs.push_back(extra_costs[token]);
    }

    std::vector<float> previous_extra_costs(time > 0 ? frames_[time - 1].tokens.size() : 0,
                                            kInfiniteCost);
    std::vector<Link> emitting;
    for (const Link& link : frame.emitting) {
      if (extra_costs[link.to] > beam_) continue;
      const float extra_cost = ExtraCostOf(link, frame.tokens, extra_costs);
      if (extra_cost > beam_) continue;
      previous_extra_costs[link.from] = std::min(previous_extra_costs[link.from], extra_cost);
      emitting.emplace_back(link).to = new_numbers[link.to];
    }
    std::vector<Link> epsilon;
    for (const Link& link : frame.epsilon) {
      if (ExtraCostOf(link, frame.tokens, extra_costs) > beam_) continue;
      epsilon.push_back({new_numbers[link.from], new_numbers[link.to], link.arc, link.cost, 0});
    }
    if (time + 1 < Size(frames_)) {
      for (Link& link : frames_[time + 1].emitting) link.from = new_numbers[link.from];
    }
    if (is_new) {
      spare_.push_back(std::move(frame.epsilon));
      spare_.push_back(std::move(frame.emitting));
    }
    frame = {std::move(tokens), std::move(emitting), std::move(epsilon),
             std::move(kept_extra_costs)};
    if (!has_changed) return;
    extra_costs = std::move(previous_extra_costs);
  }
}

std::vector<Wfst::Arc> TokenHistory::LatestArcs(const SearchGraph& graph, int count) const {
  const std::vector<SearchToken>& last = frames_.back().tokens;
  if (last.empty()) return {};
  std::vector<Wfst::Arc> arcs;
  auto token =
      static_cast<int>(std::ranges::min_element(last, {}, &SearchToken::cost) - last.begin());
  for (int time = Size(frames_) - 1; time > std::max(Size(frames_) - 1 - count, 0);) {
    const Frame& frame = frames_[time];
    const auto is_best = [&](const Link& link) {
      return link.to == token && link.cost == frame.tokens[token].cost;
    };
    auto link = std::ranges::find_if(frame.epsilon, is_best);
    if (link == frame.epsilon.end()) {
      link = std::ranges::find_if(frame.emitting, is_best);
      JEBENA_CHECK(link != frame.emitting.end());
      --time;
    }
    arcs.push_back(graph.arcs()[link->arc]);
    token = link->from;
  }
  std::reverse(arcs.begin(), arcs.end());
  return arcs;
}

RawLattice TokenHistory::Finish(const SearchGraph& graph, const std::vector<float>& final_costs) {
  std::vector<float> final_extra_costs = final_costs;
  for (int token = 0; token < Size(final_extra_costs); ++token) {
    final_extra_costs[token] += frames_.back().tokens[token].cost;
  }
  const float best = *std::min_element(final_extra_costs.begin(), final_extra_costs.end());
  struct Exit {
    int state;
    float cost;
    float extra_cost;
  };
  std::vector<Exit> exits;
  for (int token = 0; token < Size(final_extra_costs); ++token) {
    final_extra_costs[token] -= best;
    if (final_extra_costs[token] > beam_) continue;
    exits.push_back(
        {frames_.back().tokens[token].state, final_costs[token], final_extra_costs[token]});
  }
  PruneBackward(std::move(final_extra_costs), -kInfiniteCost);

  int last_state = 0;
  const std::vector<std::vector<int>> states = NumberStates(frames_, graph, last_state);
  const auto for_each_arc = [&](auto visit) {
    for (int time = 0; time < Size(frames_); ++time) {
      const Frame& frame = frames_[time];
      const auto visit_link = [&](const Link& link, int from_time) {
        const Wfst::Arc& arc = graph.arcs()[link.arc];
        const float extra_cost = ExtraCostOf(link, frame.tokens, frame.extra_costs) -
                                 frames_[from_time].extra_costs[link.from];
        visit(states[from_time][link.from],
              {arc.input, arc.output, arc.cost, link.acoustic, extra_cost, states[time][link.to]});
      };
      for (const Link& link : frame.emitting) visit_link(link, time - 1);
      for (const Link& link : frame.epsilon) visit_link(link, time);
    }
    int token = 0;  // Pruning has kept their order.
    for (const Exit& exit : exits) {
      while (frames_.back().tokens[token].state != exit.state) ++token;
      const float extra_cost = exit.extra_cost - frames_.back().extra_costs[token];
      visit(states.back()[token], {.graph = exit.cost, .extra_cost = extra_cost, .to = last_state});
    }
  };

  RawLattice raw{.first_arcs = std::vector<int>(last_state + 2), .frames = Size(frames_) - 1};
  std::vector<int>& firsts = raw.first_arcs;
  for_each_arc([&](int from, const RawLattice::Arc&) { ++firsts[from]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  raw.arcs.resize(firsts.back());
  for_each_arc([&](int from, const RawLattice::Arc& arc) { raw.arcs[--firsts[from]] = arc; });
  return raw;
}

}  // namespace jebena
