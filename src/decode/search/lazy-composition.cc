#include "decode/search/lazy-composition.h"

#include <algorithm>
#include <cmath>

namespace jebena {
namespace {

constexpr size_t kMaxStates = size_t{1} << 20;  // About 100 MB.
constexpr size_t kFewArcs = 32;

}  // namespace

LazyComposition::LazyComposition(FlatWfst hcl, FlatWfst grammar, const TransitionModel& model)
    : hcl_(std::move(hcl)),
      grammar_(std::move(grammar)),
      reach_(hcl_),
      hcl_depths_(EpsilonDepths(hcl_)),
      grammar_depths_(EpsilonDepths(grammar_)),
      grammar_levels_(std::ranges::max(grammar_depths_) + 1),
      graph_(model, [&] {
        constexpr int64_t kMaxDepth = 1 << 16;
        const int64_t levels = (std::ranges::max(hcl_depths_) + int64_t{1}) * grammar_levels_;
        Require(levels <= kMaxDepth, "the limit of arcs in a row that take no frame is {}",
                kMaxDepth);
        return static_cast<int>(levels - 1);
      }()) {
  grammar_.SortArcs(&Wfst::Arc::input);
  NumberOf({hcl_.start, grammar_.start, Backoff::kAllowed});
}

void LazyComposition::LimitMemory() {
  if (graph_.states().size() <= kMaxStates) return;
  graph_.Clear();
  numbers_ = {};
  prepaid_.clear();
  NumberOf({hcl_.start, grammar_.start, Backoff::kAllowed});
}

std::optional<int> LazyComposition::NumberOf(const State& state) {
  const bool looks_ahead = state.backoff == Backoff::kOver;
  const PairNumbering::Key key(state.hcl, looks_ahead ? state.grammar : ~state.grammar);
  if (const std::optional<int> known = numbers_.Find(key)) return known;
  const float prepaid = looks_ahead ? LookaheadCost(state.hcl, state.grammar) : 0;
  if (prepaid == kInfiniteCost) return std::nullopt;
  prepaid_.push_back(prepaid);
  graph_.AddState(hcl_.final_costs[state.hcl] + grammar_.final_costs[state.grammar] - prepaid,
                  hcl_depths_[state.hcl] * grammar_levels_ + grammar_depths_[state.grammar]);
  return numbers_.Number(key);
}

void LazyComposition::Expand(int state) {
  const auto [hcl_state, second] = numbers_.KeyOf(state);
  const int grammar_state = std::max(second, ~second);
  arcs_.clear();
  const auto add = [&](int input, int output, float cost, const State& to) {
    if (const std::optional<int> number = NumberOf(to)) {
      arcs_.push_back({input, output, cost + (prepaid_[*number] - prepaid_[state]), *number});
    }
  };
  if (const bool may_back_off = second < 0; may_back_off) {
    for (const Wfst::Arc& arc : grammar_.ArcsWith(grammar_state, kEpsilon)) {
      add(kEpsilon, arc.output, arc.cost, {hcl_state, arc.to, Backoff::kAllowed});
    }
  }
  for (const Wfst::Arc& arc : hcl_.ArcsOf(hcl_state)) {
    if (arc.output == kEpsilon) {
      add(arc.input, kEpsilon, arc.cost, {arc.to, grammar_state, Backoff::kOver});
      continue;
    }
    for (const Wfst::Arc& word : grammar_.ArcsWith(grammar_state, arc.output)) {
      add(arc.input, word.output, arc.cost + word.cost, {arc.to, word.to, Backoff::kAllowed});
    }
  }
  graph_.SetArcs(state, arcs_);
}

float LazyComposition::LookaheadCost(int hcl_state, int grammar_state) {
  const std::span<const LabelReach::Interval> intervals = reach_.Of(hcl_state);
  const std::span<const Wfst::Arc> arcs = grammar_.ArcsOf(grammar_state);
  const auto reaches = [&](int label) {
    const auto found = std::ranges::upper_bound(intervals, label, {}, &LabelReach::Interval::end);
    return found != intervals.end() && found->begin <= label;
  };
  double sum =
      reaches(reach_.final_label()) ? std::exp(-double{grammar_.final_costs[grammar_state]}) : 0;
  if (arcs.size() <= std::max(kFewArcs, intervals.size())) {
    for (const Wfst::Arc& arc : arcs) sum += reaches(arc.input) ? std::exp(-double{arc.cost}) : 0;
  } else {
    const std::vector<double>& cumulative = CumulativeProbabilities(grammar_state);
    auto end = arcs.begin();
    for (const LabelReach::Interval& interval : intervals) {
      const auto first =
          std::ranges::lower_bound(end, arcs.end(), interval.begin, {}, &Wfst::Arc::input);
      end = std::ranges::lower_bound(first, arcs.end(), interval.end, {}, &Wfst::Arc::input);
      if (first == end) continue;
      // The difference may have lost a rare word.
      sum += std::max(cumulative[end - arcs.begin()] - cumulative[first - arcs.begin()],
                      std::exp(-double{first->cost}));
    }
  }
  return static_cast<float>(-std::log(std::min(sum, std::numeric_limits<double>::max())));
}

const std::vector<double>& LazyComposition::CumulativeProbabilities(int grammar_state) {
  std::vector<double>& sums = cumulative_[grammar_state];
  if (!sums.empty()) return sums;
  sums.push_back(0);
  for (const Wfst::Arc& arc : grammar_.ArcsOf(grammar_state)) {
    sums.push_back(sums.back() + std::exp(-double{arc.cost}));
  }
  return sums;
}

}  // namespace jebena
