#include "chain/prepare/phone-lm.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "fst/algorithms/algorithms.h"

namespace jebena {
namespace {

constexpr int kBoundary = 0;
constexpr int kEmptyHistory = 0;

double XLogX(int64_t count) { return static_cast<double>(count) * std::log(count); }

double MergeGain(int64_t a, int64_t b) { return XLogX(a + b) - XLogX(a) - XLogX(b); }

}  // namespace

void PhoneLmOptions::Bind(Options& options) {
  options.Bind("ngram-order", order, "Order of the longest n-grams");
  options.Bind("no-prune-ngram-order", unpruned_order, "Order up to which all n-grams are kept");
  options.Bind("num-extra-lm-states", extra_states, "Histories to keep of the higher orders");
}

PhoneLmEstimator::PhoneLmEstimator(const PhoneLmOptions& options) : options_(options), states_(1) {
  constexpr int kHighestOrder = 20;
  Require(options.order >= 2 && options.order <= kHighestOrder,
          "--ngram-order must be from 2 to {}, not {}", kHighestOrder, options.order);
  Require(options.unpruned_order >= 1, "--no-prune-ngram-order must be positive, not {}",
          options.unpruned_order);
  Require(options.extra_states >= 0, "--num-extra-lm-states cannot be negative, found {}",
          options.extra_states);
}

int PhoneLmEstimator::Extend(int state, int phone) {
  if (const auto found = extensions_.find({state, phone}); found != extensions_.end()) {
    return found->second;
  }
  const int backoff = state == kEmptyHistory ? state : Extend(states_[state].backoff, phone);
  states_.push_back({.length = states_[state].length + 1, .backoff = backoff, .prefix = state});
  return extensions_[{state, phone}] = Size(states_) - 1;
}

void PhoneLmEstimator::Count(std::span<const int> phones) {
  if (phones.empty()) throw ItemError("it has no phones");
  const int least = *std::min_element(phones.begin(), phones.end());
  Require(least > 0, "it has the phone {}; phones are numbered from 1", least);
  int state = kEmptyHistory;
  for (int i = 0; i <= Size(phones); ++i) {
    if (states_[state].length == options_.order - 1) state = states_[state].backoff;
    state = Extend(state, i > 0 ? phones[i - 1] : kBoundary);
    ++states_[state].counts[i < Size(phones) ? phones[i] : kBoundary];
    ++states_[state].total;
  }
}

bool PhoneLmEstimator::Prunable(int state) const {
  return states_[state].active() && states_[state].dependents == 0 &&
         states_[state].length >= options_.unpruned_order;
}

double PhoneLmEstimator::Loss(int state) const {
  const LmState& own = states_[state];
  const LmState& target = states_[own.backoff];
  // Such a move is free. The rarest history makes it, as the likeliest to be pruned anyway.
  if (!target.active()) return 1e-15 * static_cast<double>(own.total);
  double loss = MergeGain(own.total, target.total);
  for (const auto& [phone, count] : own.counts) {
    const auto other = target.counts.find(phone);
    if (other != target.counts.end()) loss -= MergeGain(count, other->second);
  }
  return loss;
}

void PhoneLmEstimator::MoveCounts(int from, int to) {
  for (const auto& [phone, count] : std::exchange(states_[from].counts, {})) {
    states_[to].counts[phone] += count;
  }
  states_[to].total += std::exchange(states_[from].total, 0);
}

std::vector<int> PhoneLmEstimator::AddDependents(int state, int change) {
  std::vector<int> needed;
  for (const int first : {states_[state].backoff, states_[state].prefix}) {
    for (int suffix = first; suffix >= 0; suffix = states_[suffix].backoff) {
      states_[suffix].dependents += change;
      needed.push_back(suffix);
    }
  }
  return needed;
}

// A loss changes whenever a sibling moves, so each is checked again when its turn comes.
void PhoneLmEstimator::Prune() {
  int64_t excess = -int64_t{options_.extra_states};
  for (int state = 0; state < Size(states_); ++state) {
    if (states_[state].length == options_.unpruned_order - 1) --excess;
    if (!states_[state].active()) continue;
    ++excess;
    AddDependents(state, 1);
  }
  // The least loss comes first, and of equal ones the history that was seen last.
  std::priority_queue<std::pair<double, int>> queue;
  const auto consider = [&](int state) {
    if (Prunable(state)) queue.emplace(-Loss(state), state);
  };
  for (int state = 0; state < Size(states_); ++state) consider(state);

  while (excess > 0 && !queue.empty()) {
    const auto [priority, state] = queue.top();
    queue.pop();
    if (!Prunable(state)) continue;
    if (const double loss = Loss(state); - loss < priority) {
      queue.emplace(-loss, state);
      continue;
    }
    const int target = states_[state].backoff;
    if (states_[target].active()) {
      --excess;
    } else {
      AddDependents(target, 1);
    }
    MoveCounts(state, target);
    for (const int freed : AddDependents(state, -1)) consider(freed);
  }
}

int PhoneLmEstimator::ActiveAfter(int state, int phone) const {
  for (; state >= 0; state = states_[state].backoff) {
    const auto found = extensions_.find({state, phone});
    if (found != extensions_.end() && states_[found->second].active()) return found->second;
  }
  return kEmptyHistory;
}

Wfst PhoneLmEstimator::Estimate() {
  Prune();
  Wfst lm{.start = ActiveAfter(kEmptyHistory, kBoundary)};
  double total_cost = 0;
  double events = 0;
  for (int number = 0; number < Size(states_); ++number) {
    const LmState& state = states_[number];
    Wfst::State& fst_state = lm.states.emplace_back();
    for (const auto& [phone, count] : state.counts) {
      const auto cost = static_cast<float>(std::log(state.total) - std::log(count));
      total_cost += static_cast<double>(count) * cost;
      if (phone == kBoundary) {
        fst_state.final_cost = cost;
      } else {
        fst_state.arcs.push_back({phone, phone, cost, ActiveAfter(number, phone)});
      }
    }
    events += static_cast<double>(state.total);
  }
  Log("The perplexity of the training sentences is {:.6g}.", std::exp(total_cost / events));
  return Connect(lm);
}

}  // namespace jebena
